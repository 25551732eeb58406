"""Public example data, downloaded by pinned address and hash."""

import os
import sys
import zipfile
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal, overload

import pandas as pd

from .errors import SwirlError
from .files import check_writable
from .lists.dataset import Lists
from .lists.reader import read_lists
from .references import data_citation
from .volunteering.corpus import Corpus, read_corpus

_GITHUB = "https://raw.githubusercontent.com/thelexiconlab"
_FORAGER = f"{_GITHUB}/forager-analyses/9e1120f3c875f59c331e0e181cb8cc3971c6a7cb/data"
_CLUSTER = f"{_GITHUB}/whats-in-my-cluster/1772b3a3e2260e394a4d0f491d0d1e7fa8874f03"
_SWITCH = f"{_GITHUB}/fluency-switch-experiment/3dbf12079bcea6999acd3e6ac515b5dbd01d6452"
_NLTK = "https://raw.githubusercontent.com/nltk/nltk_data/5db857e6f7df11eabb5e5665836db9ec8df07e28"


@dataclass(frozen=True)
class Dataset:
    citation: str
    address: str
    hashes: dict[str, str]
    groups: str | None = None
    options: dict[str, str] = field(default_factory=dict)


DATASETS = {
    "lundin2020": Dataset(
        data_citation("lundin2020", "CC0"),
        f"{_FORAGER}/sz_data/",
        {
            "sz_data.txt": "d923c431e72f5da0286086cedb5a69e4814305f848842002f30e266f1e85b386",
            "diagnostic_group_codes.xlsx": (
                "3a43204e36dee429e2fedce8e029c3c57d5bf854e10165c19b262942f0f06dac"
            ),
        },
        groups="diagnostic_group_codes.xlsx",
    ),
    "hills2012": Dataset(
        data_citation("hills2012", "CC0"),
        f"{_FORAGER}/psyrev_data/",
        {"psyrev_data.txt": "5aeb7b2b6a8e5b8c7aebfb9bb5927ad1303542ed40f3e6e4d658b46ed80f7a27"},
    ),
    "hills2012_timed": Dataset(
        data_citation("hills2012", "MIT licence"),
        f"{_SWITCH}/experiment/stimuli/lists/",
        {
            "fovacs_animals.xlsx": (
                "1e923982d472c099cd8799a06c626a46c27ffaa01836a7d1ace5cefd084f4fff"
            ),
            "fovacs_foods.xlsx": (
                "edf74b1bef6c42f9b5e1bf10e61af300f221c30e7532e4143f61a931c562105f"
            ),
            "fovacs_vehicles.xlsx": (
                "1c2389d3d8b0bf7825b309bdf4b4b337f20b6e448312053cad893816fcdf3322"
            ),
        },
        options={"item_column": "corpus_response_used_in_semantic_analysis"},
    ),
    "kumar2024": Dataset(
        data_citation("kumar2025", "MIT licence"),
        f"{_CLUSTER}/forager_test/data/fluency_lists/",
        {
            "reed_animals_RTs.csv": (
                "734a421f48831a883a4a57f3c9e33b0032ba0352b0b471efde5e7a4ee539d564"
            ),
            "reed_foods_RTs.csv": (
                "def31bba1429aeb30944e7bdbe5f0af1960fa603f030e29a074ef727ae0fb110"
            ),
            "reed_occupations_RTs.csv": (
                "385c18d9c659aa001c7319b0d1a1f418f13ac558b4210bb2ae852b51732c097e"
            ),
        },
    ),
    "polarity": Dataset(
        data_citation("pang2004", "polarity data set v2.0; CC BY 4.0, as NLTK lists it"),
        f"{_NLTK}/packages/corpora/",
        {"movie_reviews.zip": "a41211ae685019137410268134db6a1a14428c89b671eb83056151a878539008"},
    ),
}


@overload
def load_dataset(name: Literal["polarity"]) -> Corpus: ...  # type: ignore[overload-overlap]
@overload
def load_dataset(name: str, **options: Any) -> Lists: ...
def load_dataset(name: str, **options: Any) -> Lists | Corpus:
    """Read a public data set, and print whom to cite.

    The lists are `lundin2020`, `hills2012`, `hills2012_timed` and `kumar2024`; `polarity` is a
    corpus. Looks in the folder that SWIRLMC_DATA names, then in the download cache, then downloads.
    `options` are those of `read_lists`, such as `category="animals"`.
    """
    if name not in DATASETS:
        raise SwirlError(f"There is no data set '{name}'. Choose from: {', '.join(DATASETS)}.")
    citation = DATASETS[name].citation
    data = _polarity(**options) if name == "polarity" else _lists(name, options)
    print(f"{name}: please cite {citation}", file=sys.stderr)
    return replace(data, log=replace(data.log, source=name, citation=citation))


def _lists(name: str, options: dict[str, Any]) -> Lists:
    dataset = DATASETS[name]
    files = {file: _fetch(name, file) for file in dataset.hashes}
    groups = files.pop(dataset.groups) if dataset.groups else None
    return read_lists(list(files.values()), groups, **dataset.options | options)


def _polarity() -> Corpus:
    """The film reviews, from a local copy as JSON Lines or else from NLTK's archive."""
    folder = os.environ.get("SWIRLMC_DATA")
    if folder and (local := Path(folder, "polarity", "reviews.jsonl.gz")).exists():
        return read_corpus(local)
    labels = {"neg": "negative", "pos": "positive"}
    with zipfile.ZipFile(_fetch("polarity", "movie_reviews.zip")) as archive:
        rows = [
            (file.stem, labels[file.parent.name], archive.read(name).decode())
            for name in sorted(archive.namelist())
            if (file := Path(name)).suffix == ".txt" and file.parent.name in labels
        ]
    return read_corpus(pd.DataFrame(rows, columns=["id", "label", "text"]))


def _fetch(name: str, file: str) -> Path:
    import pooch

    dataset = DATASETS[name]
    folder = os.environ.get("SWIRLMC_DATA")
    if folder and (local := Path(folder, name, file)).exists():
        if pooch.file_hash(local) != dataset.hashes[file]:
            raise SwirlError(f"{local} differs from the published file. Restore or remove it.")
        return local
    cache = pooch.os_cache("swirlmc") / name
    try:
        # pooch would blame the network, or on Windows try for ever.
        if not os.path.exists(cache / file):  # noqa: PTH110 (never raises)
            check_writable(cache)
    except OSError as error:
        raise SwirlError(
            f"Downloads cannot be kept in {cache} ({error.strerror}). Download {dataset.address}"
            f"{file} yourself, into a folder {name} inside the one that SWIRLMC_DATA names."
        ) from error
    try:
        return Path(pooch.retrieve(dataset.address + file, dataset.hashes[file], file, cache))
    except (OSError, ValueError) as error:
        raise SwirlError(
            f"{dataset.address}{file} could not be downloaded ({type(error).__name__}). Check the "
            f"network, or put the file in a folder {name} inside the one that SWIRLMC_DATA names."
        ) from error

"""The `volunteer` command."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Group, Parameter

from .. import analysis
from .options import (
    Flag,
    Json,
    Seed,
    given,
    pairs,
)
from .output import Overwrite, destination, finish, warn

MOST_SHEETS = 100

Classifier = Literal["ge/swirl", "ge/equal", "ge/schapire", "idp/swirl", "idp/settles", "vote"]


@Parameter(name="*", group=Group.create_ordered("Reading the lists"))
@dataclass(kw_only=True)
class ListReading:
    subject_column: str | None = None
    """The column of people's ids: its name, or its number from 1."""
    order_column: str | None = None
    """The column of each phrase's place in its list."""
    phrase_column: str | None = None
    """The column of phrases."""
    label_column: str | None = None
    """The column of labels."""
    sheet: str | None = None
    """The workbook's sheet: its name, or its number from 1."""
    separator: str | None = None
    """One character, or comma, semicolon, tab, bar or space."""
    encoding: str | None = None
    """The text encoding, such as cp1250."""


@Parameter(name="*", group=Group.create_ordered("Reading the corpus"))
@dataclass(kw_only=True)
class CorpusReading:
    text_column: str | None = None
    """The column, or JSON key, of the documents' text."""
    id_column: str | None = None
    """The column of their ids."""
    truth_column: str | None = None
    """The column of their true labels."""
    corpus_sheet: str | None = None
    """The sheet of the corpus's workbook."""
    corpus_separator: str | None = None
    """The corpus's separator: one character, or comma, semicolon, tab, bar or space."""
    corpus_encoding: str | None = None
    """The corpus's text encoding, such as cp1250."""


@Parameter(name="*", group=Group.create_ordered("Training"))
@dataclass(kw_only=True)
class Training:
    method: Literal["auto", "mle", "nuts"] = "auto"
    """How the phrases' weights (sizes) are estimated. nuts gives posterior means, and auto uses
    it only if there is no MLE."""
    train_share: float = 0
    """Let training see this share of the true labels, at random. The rest test it."""
    min_count: int = 50
    """Words that occur this often in the corpus are features, beside the phrases."""
    em_steps: int = 1
    """Steps of EM for naive Bayes."""
    balance: Flag = False
    """Keep naive Bayes from favouring the label with the fewest phrases. Not in the paper."""
    chains: int = 4
    """NUTS chains."""
    tune: int = 500
    """Warm-up draws in each chain."""
    draws: int = 500
    """Draws in each chain."""
    seed: Seed = 1


def volunteer(
    lists: Path,
    corpus: Path,
    /,
    *,
    out: Path | None = None,
    classifier: Classifier = "ge/swirl",
    labelled: Annotated[tuple[Path, ...], Parameter(negative=(), show_default=False)] = (),
    suggest: int = 20,
    rename: Annotated[str, Parameter(show_default=False)] = "",
    ignore_truth: Flag = False,
    overwrite: Overwrite = False,
    as_json: Json = False,
    training: Training | None = None,
    list_reading: ListReading | None = None,
    corpus_reading: CorpusReading | None = None,
) -> None:
    """Classify documents by the phrases that people listed for each label.

    Parameters
    ----------
    lists
        A table of subject, order, phrase and label.
    corpus
        A folder of text files, or CSV or JSON Lines with text and perhaps id and label.
    out
        A folder for report.html, results.json, figures/ and tables/, with predictions.csv.
    classifier
        Which classifier gives predictions.csv and the suggestions.
    labelled
        A filled-in tables/to_label.csv of an earlier run. May be repeated.
    suggest
        How many phrases, and how many documents, to suggest for labelling.
    rename
        Give the corpus's true labels the lists' names, as pos=positive,neg=negative.
    ignore_truth
        Treat the corpus as having no true labels.
    """
    from ..data import read_corpus, read_volunteered

    listed = read_volunteered(lists, **given(list_reading))
    options = {k.removeprefix("corpus_"): v for k, v in given(corpus_reading).items()}
    documents = read_corpus(corpus, **options)
    documents = documents.renamed(pairs(rename, "--rename"))
    if ignore_truth:
        documents = documents.renamed(dict.fromkeys(documents.labels, ""))
    for message in (*listed.log.warnings, *documents.log.warnings):
        warn(message)
    sheet, filled_in = _sheets(out, labelled)
    output = destination(out, "volunteer", overwrite, kept=filled_in)
    result = analysis.classify_documents(
        listed,
        documents,
        classifier=classifier,
        labelled=labelled,
        suggest=suggest,
        **given(training),
    )
    finish(replace(result, sheet=sheet), output, as_json, ["accuracy"])


def _sheets(out: Path | None, labelled: tuple[Path, ...]) -> tuple[str, list[str]]:
    """The next sheet's name, and the earlier ones: those up to the last that this run reads."""
    names = ["to_label", *(f"to_label_{k}" for k in range(2, MOST_SHEETS))]
    files, read = [f"tables/{name}.csv" for name in names], {path.resolve() for path in labelled}
    used = [k + 1 for k, file in enumerate(files[:-1]) if out and (out / file).resolve() in read]
    count = max(used, default=0)
    return names[count], files[:count]

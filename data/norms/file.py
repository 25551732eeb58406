"""`Norms`: what a fit says of a population, with nothing of any one person, as a netCDF file."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from hashlib import sha256
from pathlib import Path
from typing import Any

import numpy as np
import xarray as xr

from ..errors import SwirlError
from ..files import FilePath, write_netcdf
from ..lists.rules import CleaningRules
from ..netcdf import open_stored
from .migrations import MIGRATIONS
from .sample import Procedure, Sample
from .words import BUILT_IN, ReferenceWords

FORMAT_VERSION, MARKER = 3, "swirlmc_norms_format"


@dataclass(frozen=True, eq=False, repr=False)
class Norms:
    """Make one with `make_norms`, or open one with `load_norms`.

    `words` serve as a prior. `population` and `draws` are what scoring needs, and are empty in
    norms that are only a prior.
    """

    sample: Sample
    words: ReferenceWords
    population: Mapping[str, Any] = field(default_factory=dict)
    draws: xr.Dataset = field(default_factory=xr.Dataset)

    def save(self, path: FilePath) -> None:
        """Write one small file, which describes no one person."""
        about = {"sample": asdict(self.sample), "words": self.words.to_dict()}
        text = json.dumps(about | {"population": self.population})
        attributes = {MARKER: FORMAT_VERSION, "swirlmc_norms": text}
        stored = self.draws.assign_attrs(attributes, swirlmc_checksum=_checksum(text, self.draws))
        compressed = {"zlib": True, "shuffle": True}
        encoding = {name: compressed for name, x in stored.items() if x.size > 1000}
        write_netcdf(stored, path, encoding)

    def to_json(self) -> dict[str, Any]:
        """A description of the norms, without their numbers."""
        found = asdict(self.sample)
        found |= found.pop("procedure")
        return found | {"words": len(self.words.words), "scores_people": bool(self.population)}

    def __repr__(self) -> str:
        sample, use = self.sample, "" if self.population else ", for --prior-from only"
        simulated = " (simulated)" if sample.simulated else ""
        return (
            f"<Norms{simulated} of {sample.category}: {sample.size}, "
            f"{len(self.words.words)} words{use}>"
        )


def load_norms(source: FilePath) -> Norms:
    """Open what `Norms.save` wrote, or the built-in "english-animals"."""
    built_in = BUILT_IN.get(str(source).lower())
    path = built_in or Path(source)
    if not path.exists() and not path.suffix:
        raise SwirlError(
            f"There are no norms '{source}'. Name a file that 'swirlmc norms' wrote, or choose "
            f"from: {', '.join(BUILT_IN)}."
        )
    tree = open_stored(path, "norms file", MARKER, FORMAT_VERSION)
    text, draws = str(tree.attrs.get("swirlmc_norms")), tree.to_dataset().drop_attrs()
    if tree.attrs.get("swirlmc_checksum") != _checksum(text, draws):
        raise SwirlError(
            f"{path.name} is damaged, or was changed after it was made. Copy it again."
        )
    about = json.loads(text)
    for version in range(tree.attrs[MARKER], FORMAT_VERSION):
        MIGRATIONS[version](about, draws)
    sample = about["sample"] | {
        "procedure": Procedure(**about["sample"]["procedure"]),
        "cleaning": CleaningRules.from_dict(about["sample"].get("cleaning")),
        "problems": tuple(about["sample"]["problems"]),
    }
    words = ReferenceWords.from_dict(
        about["words"] | {"name": path.stem if built_in else path.name}
    )
    return Norms(Sample(**sample), words, about["population"], draws)


def _checksum(text: str, draws: xr.Dataset) -> str:
    digest = sha256(text.encode())
    for name in sorted(map(str, draws)):
        digest.update(np.ascontiguousarray(draws[name], "<f8").tobytes())
    return digest.hexdigest()

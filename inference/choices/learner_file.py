"""A saved learner: its items, settings and answers, from which its beliefs are computed again."""

import json
from collections.abc import Callable
from typing import Any

import xarray as xr

from ...data import Answers, SwirlError
from ...data.files import FilePath, write_netcdf
from ...data.netcdf import open_stored

FORMAT_VERSION = 3
# What turns each earlier format into the next.
MIGRATIONS: dict[int, Callable[[dict[str, Any]], dict[str, Any]]] = {
    1: lambda about: about | {"settings": about["settings"] | {"update": "bound"}},
    2: lambda about: about | {"seconds": [], "settings": about["settings"] | {"edge_weight": 1.0}},
}


def write_learner(about: dict[str, Any], answers: Answers, path: FilePath) -> None:
    attrs = {
        "swirlmc_learner_format": FORMAT_VERSION,
        "swirlmc_learner": json.dumps(about),
        "swirlmc_data": json.dumps(answers.to_dict()),
    }
    write_netcdf(xr.Dataset(attrs=attrs), path)


def read_learner(path: FilePath) -> tuple[dict[str, Any], Answers]:
    """What `write_learner` was given, in today's format."""
    attrs = open_stored(path, "learner", "swirlmc_learner_format", FORMAT_VERSION).attrs
    if not {"swirlmc_learner", "swirlmc_data"} <= attrs.keys():
        raise SwirlError(f"{path} has lost its settings or its answers. Copy it again.")
    about = json.loads(attrs["swirlmc_learner"])
    for version in range(attrs["swirlmc_learner_format"], FORMAT_VERSION):
        about = MIGRATIONS[version](about)
    return about, Answers.from_dict(json.loads(attrs["swirlmc_data"]))

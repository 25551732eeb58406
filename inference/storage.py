"""A `Fit` as one netCDF file: ArviZ's groups, and everything else as JSON in the root."""

import json
from dataclasses import asdict

from ..data.files import FilePath, replacing
from ..models.specification import SPECIFICATIONS
from .diagnostics import Diagnostics
from .netcdf import open_stored
from .result import Fit

FORMAT_VERSION = 1
PLAIN_FIELDS = ("method", "seed", "settings", "seconds", "versions", "warnings", "analysis")


def save(fit: Fit, path: FilePath) -> None:
    about = {name: getattr(fit, name) for name in PLAIN_FIELDS}
    about |= {"kind": fit.model.kind, "diagnostics": asdict(fit.diagnostics)}
    tree = fit.idata.copy()
    tree.attrs = tree.attrs | {
        "swirlmc_format": FORMAT_VERSION,
        "swirlmc_fit": json.dumps(about),
        "swirlmc_model": json.dumps(fit.model.to_dict()),
        "swirlmc_data": json.dumps(fit.data.to_dict()),
    }
    with replacing(path) as scratch:
        tree.to_netcdf(scratch, engine="h5netcdf")


def load(path: FilePath) -> Fit:
    """Restore what `Fit.save` wrote."""
    tree = open_stored(path, "fit", "swirlmc_format", FORMAT_VERSION)
    about, model, data = (
        json.loads(tree.attrs.pop(f"swirlmc_{part}")) for part in ("fit", "model", "data")
    )
    specification = SPECIFICATIONS[about.pop("kind")]
    checks = about.pop("diagnostics")
    return Fit(
        diagnostics=Diagnostics(**checks | {"problems": tuple(checks["problems"])}),
        model=specification.from_dict(model),
        data=specification.data_type.from_dict(data),
        idata=tree,
        **about | {"warnings": tuple(about["warnings"])},
    )

"""Opening the netCDF files that swirlmc saves."""

from pathlib import Path

import h5py
import xarray as xr

from .errors import SwirlError
from .files import FilePath


def open_stored(path: FilePath, what: str, marker: str, newest: int) -> xr.DataTree:
    """A netCDF file whose attribute `marker` holds a format version that we can read."""
    path = Path(path)
    if not path.is_file():
        raise SwirlError(f"{path}: there is no such file. Check the name and the folder.")
    try:
        tree = xr.load_datatree(path, engine="h5netcdf")
    except (OSError, ValueError, KeyError, RuntimeError) as error:
        raise SwirlError(
            f"{path.name} is truncated, damaged or not a netCDF file ({error}). Copy it again, "
            "or make it again."
        ) from error
    version = tree.attrs.get(marker)
    if version is None:
        kinds = {"swirlmc_format": " It is a fit, of which 'swirlmc norms' makes norms."}
        kinds["swirlmc_norms_format"] = " It holds norms, which are for score and --prior-from."
        hint = "".join(text for name, text in kinds.items() if name in tree.attrs)
        raise SwirlError(f"{path.name} is netCDF, but not a {what} that swirlmc saved.{hint}")
    if version > newest:
        raise SwirlError(
            f"{path.name} has format {version}, and this swirlmc reads up to {newest}. "
            "Upgrade swirlmc."
        )
    return tree


def is_marked(path: Path, marker: str) -> bool:
    """Whether it is a netCDF file with this attribute, without loading it."""
    try:
        with h5py.File(path) as file:
            return marker in file.attrs
    except (OSError, KeyError, RuntimeError):
        return False

"""Opening the netCDF files that swirlmc saves."""

from pathlib import Path

import xarray as xr

from ..data import SwirlError
from ..data.files import FilePath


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
    version = tree.attrs.pop(marker, None)
    if version is None:
        raise SwirlError(f"{path.name} is netCDF, but not a {what} that swirlmc saved.")
    if version > newest:
        raise SwirlError(
            f"{path.name} has format {version}, and this swirlmc reads up to {newest}. "
            "Upgrade swirlmc."
        )
    return tree

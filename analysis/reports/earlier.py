"""What an earlier report left in a folder, and would pass for part of a new one."""

import base64
from collections.abc import Collection, Iterable
from pathlib import Path

from ...data import SwirlError

CATEGORY_FOLDERS = "[0-9]*-*"


def earlier_files(folder: Path, tables: Collection[str], *, with_fits: bool) -> list[Path]:
    """Only files that swirlmc wrote: `tables` by their names, and the figures that a report holds.

    Saved fits and the categories' folders go only `with_fits`, when new fits take their place.
    """
    places = [folder]
    if with_fits:
        places += [found.parent for found in folder.glob(f"{CATEGORY_FOLDERS}/results.json")]
    files = []
    for place in places:
        files += [place / "tables" / f"{name}.csv" for name in tables]
        if (place / "report.html").is_file() and (place / "results.json").is_file():
            page = (place / "report.html").read_bytes()
            files += [file for file in place.glob("figures/*.svg") if _encoded(file) in page]
            files += [place / "report.html", place / "results.json"]
            files += [place / "fit.nc"] if with_fits else []
    return [file for file in files if file.is_file()]


def remove(files: Iterable[Path], folder: Path) -> None:
    """Also the folders within `folder` that this leaves empty."""
    for file in files:
        file.unlink()
        for parent in file.parents:
            if parent == folder or any(parent.iterdir()):
                break
            parent.rmdir()


def refuse_saved_fits(folder: Path) -> None:
    if found := [*folder.glob("fit.nc"), *folder.glob(f"{CATEGORY_FOLDERS}/fit.nc")]:
        raise SwirlError(
            f"{found[0]} holds every participant's responses, so that folder is not one to share. "
            "With --shareable, write to another."
        )


def _encoded(figure: Path) -> bytes:
    # Windows writes its own line ends.
    return base64.b64encode(figure.read_bytes().replace(b"\r\n", b"\n"))

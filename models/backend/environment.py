"""Settings that the libraries read as they are imported. So this file imports none of them."""

import atexit
import logging
import os
import shlex
import shutil
import stat
import sys
import tempfile
import uuid
from functools import cache
from pathlib import Path


@cache
def prepare() -> None:
    """Keep PyTensor from asking for a compiler, and move each cache that cannot be written."""
    logging.getLogger("pytensor.configdefaults").addFilter(
        lambda record: not record.getMessage().startswith("g++ not available")
    )
    home, env = Path(os.path.expanduser("~")), os.environ  # noqa: PTH111 (Path.home can raise)
    if sys.platform == "win32":
        caches = Path(env.get("LOCALAPPDATA", home))
        compiled, fonts = caches / "PyTensor", [home / ".matplotlib"]
    elif sys.platform == "darwin":
        caches = home / "Library/Caches"
        compiled, fonts = home / ".pytensor", [home / ".matplotlib"]
    else:
        caches, compiled = Path(env.get("XDG_CACHE_HOME") or home / ".cache"), home / ".pytensor"
        settings = Path(env.get("XDG_CONFIG_HOME") or home / ".config")
        fonts = [caches / "matplotlib", settings / "matplotlib"]

    if not _can_write(compiled) and not _has_compiledir(home):
        add_pytensor_flag(f"base_compiledir={shlex.quote(str(_spare() / 'pytensor'))}")
    if not env.get("MPLCONFIGDIR") and not all(map(_can_write, fonts)):
        env["MPLCONFIGDIR"] = str(_spare() / "matplotlib")
    # Numba would try beside the source first, and on Windows that test hangs if it may not write.
    if not env.get("NUMBA_CACHE_DIR") and not _can_write(Path(__file__).parent / "__pycache__"):
        env["NUMBA_CACHE_DIR"] = str((caches if _can_write(caches) else _spare()) / "numba")
    # Downloads go here.
    if sys.platform != "win32" and not _can_write(caches):
        env["XDG_CACHE_HOME"] = str(_spare())


def add_pytensor_flag(flag: str) -> None:
    """The user's own flags come later, and so win."""
    flags = os.environ.get("PYTENSOR_FLAGS", "")
    if flag not in flags.split(","):
        os.environ["PYTENSOR_FLAGS"] = f"{flag},{flags}"


def _has_compiledir(home: Path) -> bool:
    """Whether the user has chosen one in PyTensor's own file, which a flag would override."""
    usual = [home / ".pytensorrc", home / ".pytensorrc.txt"]
    named = os.environ.get("PYTENSORRC")
    files = [Path(name).expanduser() for name in named.split(os.pathsep)] if named else usual
    return any(
        os.path.isfile(file) and b"compiledir" in file.read_bytes()  # noqa: PTH113 (never raises)
        for file in files
    )


def _can_write(folder: Path) -> bool:
    """Tries to write, since `os.access` ignores Windows' permissions. It leaves nothing behind."""
    if not folder.is_absolute():
        return False
    try:
        probe = next(filter(Path.exists, [folder, *folder.parents]), folder) / uuid.uuid4().hex
        probe.mkdir()
        probe.rmdir()
    except OSError:
        return False
    return True


@cache
def _spare() -> Path:
    """A temporary folder that lasts between runs, so that only the first one compiles."""
    if sys.platform == "win32":
        # There, each user has a temporary folder of their own.
        return Path(tempfile.gettempdir(), "swirlmc-cache")
    folder = Path(tempfile.gettempdir(), f"swirlmc-cache-{os.getuid()}")
    if not os.path.lexists(folder):
        folder.mkdir(mode=0o700, exist_ok=True)
    # Caches hold code that will be run, so nobody else may have put anything there.
    found = folder.lstat()
    if stat.S_ISDIR(found.st_mode) and found.st_uid == os.getuid() and not found.st_mode & 0o077:
        return folder
    once = tempfile.mkdtemp(prefix="swirlmc-cache-")
    atexit.register(shutil.rmtree, once, ignore_errors=True)
    return Path(once)

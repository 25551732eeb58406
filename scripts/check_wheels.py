"""Asks the package index whether swirlmc installs, with no compiler, on each platform that we name.

    pip install uv
    python scripts/check_wheels.py

It fails if an answer differs from `PLATFORMS`, which docs/getting-started.md repeats, and so also
when a limit can be lifted. It uses uv because pip judges markers by the machine that it runs on.
Nothing is installed, so this shows that wheels exist and not that they work.
"""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import product
from pathlib import Path

ROOT = Path(__file__).parents[1]
SUPPORTED, NEXT = ("3.12", "3.13", "3.14"), "3.15"
EXTRAS = ("sound", "notebooks", "collect", "cluster")


@dataclass(frozen=True)
class Platform:
    """The Pythons on which swirlmc installs with `EXTRAS`, and those on which `vectors` does."""

    name: str
    target: str
    macos: str = ""
    pythons: tuple[str, ...] = SUPPORTED
    vectors: tuple[str, ...] = SUPPORTED


OLDER = SUPPORTED[:2]
PLATFORMS = (
    Platform("Linux, x86-64", "x86_64-manylinux_2_28"),
    Platform("Linux, ARM", "aarch64-manylinux_2_28"),
    Platform("Windows, x86-64", "x86_64-pc-windows-msvc"),
    Platform("Windows, ARM", "aarch64-pc-windows-msvc", pythons=(), vectors=()),
    Platform("macOS 14, Apple silicon", "aarch64-apple-darwin", "14.0"),
    Platform("macOS 13, Apple silicon", "aarch64-apple-darwin", "13.0", vectors=OLDER),
    Platform("macOS 13, Intel", "x86_64-apple-darwin", "13.0", pythons=OLDER, vectors=OLDER),
)


def obstacle(platform: Platform, python: str, extras: tuple[str, ...], pinned: bool) -> str:
    """Why there is no set of wheels, or nothing if there is one."""
    command = [sys.executable, "-m", "uv", "pip", "compile", "pyproject.toml", "--quiet"]
    command += ["--only-binary=:all:", f"--python-platform={platform.target}"]
    command += [f"--python-version={python}", *(f"--extra={extra}" for extra in extras)]
    command += ["--constraints=constraints.txt"] if pinned else []
    env = os.environ | ({"MACOSX_DEPLOYMENT_TARGET": platform.macos} if platform.macos else {})
    done = subprocess.run(command, cwd=ROOT, env=env, capture_output=True, encoding="utf-8")
    if done.returncode and "No solution found" not in done.stderr:
        sys.exit(f"The index could not be asked. Is uv installed?\n{done.stderr}")
    return " ".join(done.stderr.split()) if done.returncode else ""


def check(platform: Platform, part: str) -> tuple[str, list[str]]:
    """A line of the table, and whatever differs from the manual."""
    extras = (*EXTRAS, "vectors") if part == "vectors" else EXTRAS
    promised = platform.vectors if part == "vectors" else platform.pythons
    found, surprises = [], []
    for python in (*SUPPORTED, NEXT):
        # A promise must hold with constraints.txt. A limit must hold even without it.
        reason = obstacle(platform, python, extras, pinned=python in promised)
        if not reason:
            found.append(python)
        if bool(reason) == (python in promised):
            said = reason or "It now has wheels."
            surprises.append(f"{platform.name}, Python {python}, {part}: {said}")
    return f"{platform.name:25} {part:8} {' '.join(found) or 'none'}", surprises


def main() -> int:
    surprises = []
    with ThreadPoolExecutor(4) as pool:
        parts = product(PLATFORMS, ("swirlmc", "vectors"))
        for line, own in pool.map(lambda pair: check(*pair), parts):
            print(line, flush=True)
            surprises += own
    print(*surprises or ["All is as the manual says."], sep="\n\n")
    return 1 if surprises else 0


if __name__ == "__main__":
    sys.exit(main())

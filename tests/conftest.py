import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

ROOT = Path(__file__).parents[1]

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=40,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared_data():
    """The public data sets, which are not in the repository."""
    folder = Path(os.environ.get("SWIRLMC_DATA", ROOT.parent / "shared" / "data"))
    if not folder.is_dir():
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        stop("needs the public data sets in ../shared/data, or where SWIRLMC_DATA points")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SWIRLMC_DATA", str(folder))
        yield folder


@pytest.fixture(scope="session")
def reference():
    return json.loads((ROOT / "tests" / "reference.json").read_text())


@pytest.fixture(scope="session")
def inputs():
    """One invented study, saved in many ways."""
    return ROOT / "tests" / "data" / "inputs"


@pytest.fixture
def write(tmp_path):
    def write(text, name="lists.csv", encoding="utf-8"):
        path = tmp_path / name
        path.write_bytes(text.encode(encoding))
        return path

    return write


@pytest.fixture
def cli(capsys, monkeypatch):
    """Run a command in this process. Returns its status, standard output and standard error."""
    from swirlmc.app.cli import main

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["swirlmc", *map(str, arguments)])
        capsys.readouterr()
        status = main()
        return status, *capsys.readouterr()

    return run


@pytest.fixture(scope="session")
def python():
    """Run Python in a new process, which must succeed. Returns its standard output."""

    def run(*arguments, executable=sys.executable, **options):
        command = [str(executable), *map(str, arguments)]
        done = subprocess.run(command, capture_output=True, text=True, **options)
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run

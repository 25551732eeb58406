"""Invented studies that invite a lost file, an exposed person or a wrong number."""

import json
import shutil
from pathlib import Path

import pytest

FILES = Path(__file__).parent / "files"


@pytest.fixture(autouse=True)
def among_the_files(tmp_path, monkeypatch):
    """Each test works in its own copy."""
    shutil.copytree(FILES, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def run(cli):
    """The JSON of a command that must succeed."""

    def run(line, *more):
        status, out, errors = cli(*line.split(), *more, "--json")
        assert status == 0, errors
        return json.loads(out)

    return run


@pytest.fixture
def refused(cli):
    """The message of a command that must be refused."""

    def refused(line, *more):
        status, _, errors = cli(*line.split(), *more)
        assert status == 1, errors
        return errors

    return refused

"""Each notebook runs from top to bottom, with the public data and with no network."""

import importlib
import logging
import re
import sys
from pathlib import Path

import nbformat
import pandas as pd
import pooch
import pytest

from swirlmc.data import SwirlError, vectors
from swirlmc.models.specification import SPECIFICATIONS

FOLDER = Path(__file__).parents[2] / "notebooks"
NOTEBOOKS = sorted(FOLDER.glob("*.ipynb"))
each_notebook = pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)


def cells_of(path, kind):
    return [cell for cell in nbformat.read(path, 4).cells if cell.cell_type == kind]


@pytest.fixture
def run(hurried, run_cells, monkeypatch, tmp_path, capsys):
    """Run a notebook. Returns what it printed, and the line under each of its figures."""
    monkeypatch.setenv("SWIRLMC_QUICK", "1")
    monkeypatch.syspath_prepend(FOLDER)
    monkeypatch.chdir(tmp_path)
    course, credits = importlib.import_module("course"), []
    credit, kinds, logger = course.credit, dict(SPECIFICATIONS), logging.getLogger("pymc")
    level = logger.level

    def record(figure, source):
        credit(figure, source)
        credits.append(figure.get_supxlabel())

    def run(path):
        run_cells([cell.source for cell in cells_of(path, "code")], {})
        return capsys.readouterr().out, credits

    monkeypatch.setattr(course, "credit", record)
    with pd.option_context("display.precision", 6):
        yield run
    logger.setLevel(level)
    for kind in SPECIFICATIONS.keys() - kinds.keys():
        del SPECIFICATIONS[kind]
    del sys.modules["course"]


def slow_but(numbers):
    marked = [
        pytest.param(path, id=path.stem, marks=() if path.name[0] in numbers else pytest.mark.slow)
        for path in NOTEBOOKS
    ]
    return pytest.mark.parametrize("path", marked)


# The manual's examples and `test_own_models.py` cover what the others do.
@slow_but("139")
def test_runs_on_the_public_data(path, run, shared_data):
    printed, credits = run(path)
    assert "Carrying on with" not in printed
    assert any(re.search("hills2012|kumar2024|lundin2020|polarity|VADER", line) for line in credits)


# These three have a stand-in each: for lists, vectors and reviews.
@slow_but("16")
def test_with_no_network_says_so_and_labels_every_figure(path, run, monkeypatch):
    def no_file(*_):
        raise ConnectionError

    def no_model(_):
        raise SwirlError("MiniLM could not be downloaded.")

    monkeypatch.delenv("SWIRLMC_DATA", raising=False)
    monkeypatch.setattr(pooch, "retrieve", no_file)
    monkeypatch.setattr(vectors, "_minilm_model", no_model)
    printed, credits = run(path)
    assert re.search("could not be downloaded.*\nCarrying on with", printed)
    assert len(credits) >= 2
    assert [line for line in credits if not re.search("(?i)simulated|invented", line)] == []


def test_there_are_nine():
    assert [path.name[0] for path in NOTEBOOKS] == list("123456789")


@each_notebook
def test_is_stored_after_one_full_run_on_the_public_data(path):
    nbformat.validate(nbformat.read(path, 4))
    code = cells_of(path, "code")
    assert [cell.execution_count for cell in code] == list(range(1, len(code) + 1))
    outputs = [output for cell in code for output in cell.outputs]
    assert sum("image/png" in output.get("data", {}) for output in outputs) >= 2
    text = "".join(o.get("text") or o.get("data", {}).get("text/plain", "") for o in outputs)
    assert not re.search(r"SWIRLMC_QUICK|Carrying on with|(^|\s)/\w+/", text)


@each_notebook
def test_has_goals_and_a_solution_to_each_exercise_that_a_handout_can_drop(path):
    prose = cells_of(path, "markdown")
    assert "you will be able to" in prose[0].source
    handout, solutions = (
        "\n".join(c.source for c in prose if ("solution" in c.metadata.get("tags", [])) == tagged)
        for tagged in (False, True)
    )
    exercises = re.findall(r"^(\d)\. ", handout.partition("## Exercises")[2], re.MULTILINE)
    assert len(exercises) >= 3
    assert re.findall(r"^\*\*(\d)\.\*\*", solutions, re.MULTILINE) == exercises

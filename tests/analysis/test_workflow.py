"""`analyze` in Python, what it says while it works, and how its messages name an option."""

import ast
import inspect
import json
import re
from pathlib import Path

import pytest

from swirlmc import analysis, data, inference, models
from swirlmc.analysis import analyze, compare, report
from swirlmc.data import SwirlError, SwirlWarning, progress, read_lists
from swirlmc.data.choices.stimuli import read_stimuli
from swirlmc.data.keywords import keyword, with_options
from swirlmc.data.lists.options import ReadOptions
from swirlmc.data.progress import stage
from swirlmc.inference import fit, forecast, load
from swirlmc.inference.choices.learner import Settings
from swirlmc.models import Swirl

LISTS = load(Path(__file__).parents[1] / "released/hierarchical.nc").data


@pytest.mark.usefixtures("short_chains_may_claim")
@pytest.mark.filterwarnings("ignore::swirlmc.data.SwirlWarning")
def test_one_call_gives_what_the_command_does_and_reports_to_a_function(cli, capsys, tmp_path):
    LISTS.to_frame().to_csv(path := tmp_path / "lists.csv", index=False)
    told, short = [], {"tune": 200, "draws": 100}
    result = analyze(read_lists(path), out=tmp_path / "python", progress=told.append, **short)
    assert capsys.readouterr() == ("", "")
    assert [*dict.fromkeys(one.stage for one in told)] == [
        "Preparing the model",
        "Sampling 4 chains",
        "Checking the fit",
        "Summarising the fit",
        "Writing the report",
    ]
    out = cli("analyze", path, "--tune", 200, "--draws", 100, "--out", tmp_path / "cli", "--json")[
        1
    ]
    for key in ("contrasts", "estimates", "findings"):
        assert json.loads(out)[key] == result.to_json()[key]
    assert result.findings[0].answer in repr(result)
    page = report(result, tmp_path / "again.html").read_text("utf-8")
    assert page == (tmp_path / "python/report.html").read_text("utf-8")


def test_a_mistake_names_the_keyword_in_python_and_the_flag_in_a_command(cli, tmp_path):
    with pytest.raises(SwirlError, match=r"no group 'nobody' \(`reference`\)"):
        analyze(LISTS, reference="nobody")
    LISTS.to_frame().to_csv(path := tmp_path / "lists.csv", index=False)
    errors = cli("analyze", path, "--reference", "nobody", "--out", tmp_path / "out")[2]
    assert "no group 'nobody' (--reference)" in errors


@pytest.mark.parametrize(
    ("flags", "keywords"),
    [
        ("Use --method map or nuts.", 'Use `method="map"` or nuts.'),
        ("Try --target-accept 0.99; then", "Try `target_accept=0.99`; then"),
        ("Give --joint, or --category to choose", "Give `joint=True`, or `category` to choose"),
        ("The word '--seed' and a--seed stay", "The word '--seed' and a--seed stay"),
    ],
)
def test_flags_become_keywords(flags, keywords):
    assert with_options(flags, keyword) == keywords


def test_every_keyword_that_a_message_can_name_exists():
    names = set(inference.fitting.LEAST) | {"target_accept", *inference.fitting.advi.DEFAULTS}
    # The keywords of a Learner, of read_lists, and of `choices design`'s file of words.
    for thing in (Settings, ReadOptions, read_stimuli):
        names |= inspect.signature(thing).parameters.keys()
    for module in (data, models, inference, analysis):
        for thing in (getattr(module, name) for name in module.__all__):
            if not (inspect.isclass(thing) and issubclass(thing, BaseException)):
                names |= inspect.signature(thing).parameters.keys()
    named = set()
    for module in (data, models, inference, analysis):
        for path in Path(module.__file__).parent.rglob("*.py"):
            # Reports' advice is for the command line, and the other two files only list flags.
            if not {"reports", "keywords.py", "output_names.py"} & set(path.parts):
                for node in ast.walk(ast.parse(path.read_text("utf-8"))):
                    if isinstance(node, ast.Constant) and isinstance(node.value, str):
                        with_options(node.value, lambda option, _: named.add(option) or "")
    plain = {keyword(option).strip("`").partition("=")[0] for option in named}
    assert len(plain) > 80
    assert {name for name in plain if name.isidentifier()} - names == set()


def test_the_time_left_comes_from_the_forecast_and_then_from_the_pace(monkeypatch):
    told, clock = [], iter([0, 10, 100])
    monkeypatch.setattr(progress.time, "monotonic", lambda: next(clock, 100))
    with stage("Sampling", told.append, forecast=610) as update:
        update("3 of 1,000 draws", 0.003)
        update("250 of 1,000 draws", 0.25)
    assert list(map(str, told[1:])) == [
        "Sampling: 3 of 1,000 draws, about 10 min left",
        "Sampling: 250 of 1,000 draws (25%), about 5 min left",
    ]


@pytest.mark.filterwarnings("error")
def test_a_long_or_large_job_says_so_before_it_starts():
    message = r"will take about [\d.]+ hours and about [\d,]+ GB.*`method=\"laplace\"` or map"
    with pytest.raises(SwirlWarning, match=message):
        fit(Swirl.preset("hierarchical"), LISTS, draws=10**8)


def test_compare_counts_folds_and_not_fits(monkeypatch):
    told = []
    monkeypatch.setattr(forecast, "MOST_SECONDS", 0)
    with pytest.warns(SwirlWarning, match="It is quicker with fewer `folds`"):
        compare("independent,swirl", LISTS, folds=3, workers=1, progress=told.append)
    assert told[0].stage == "Fitting 2 models to 3 folds and to all the data"
    assert re.match("8 of 8 finished", told[-1].detail)

"""A command replaces only what swirlmc wrote there, unchanged, and never mixes two results."""

import json
import shutil
import threading
from pathlib import Path

import pytest

from swirlmc.analysis import analyze, report, write_results
from swirlmc.data import SwirlError, SwirlWarning, load_norms, read_lists
from swirlmc.data.commands import without_folders
from swirlmc.data.outputs import Output
from swirlmc.inference import load

pytestmark = pytest.mark.filterwarnings("default::swirlmc.data.SwirlWarning")
ANALYZE = "analyze study.csv --model independent --method map --out"
SCORE = "score --table table.csv patient.csv --details age=70 --out"
HERE = Path(__file__).parent


def contents(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def put(name, text="mine"):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text)


@pytest.fixture(scope="module")
def analysis(tmp_path_factory):
    lists = read_lists(HERE / "files/study.csv")
    analyze(lists, "independent", method="map", out=(out := tmp_path_factory.mktemp("a")))
    return out


@pytest.fixture
def a(analysis):
    """The folder `a`, which holds an analysis."""
    return shutil.copytree(analysis, Path("a"))


@pytest.fixture
def stops(refused, monkeypatch):
    """The message of a command that stops before it fits anything, and changes nothing."""

    def stops(line):
        before = contents(".")
        with monkeypatch.context() as patch:
            patch.setattr("swirlmc.inference.fitting.fit_built", None)
            message = refused(line)
        assert contents(".") == before
        return message

    return stops


def test_other_analyses_and_the_users_files_stay(run, analysis):
    for name in ("res/2026-03-01", "res/1-pilot"):
        shutil.copytree(analysis, name)
    for name in ("notes.txt", "tables/summary.csv", "figures/mine.svg"):
        put(f"res/{name}")
    before = contents("res")
    run(f"{ANALYZE} res")
    run(f"{ANALYZE} res --seed 2")
    assert before.items() <= contents("res").items()
    assert load("res/fit.nc").seed == 2


@pytest.mark.parametrize("more", ["", " --overwrite"])
def test_an_input_is_never_touched(stops, run, more):
    put("o/tables/responses.csv", Path("study.csv").read_text())
    put("o/tables/people.csv", "subject,sex\nP001,f\nP002,m\n")
    line = "analyze o/tables/responses.csv --groups=o/tables/people.csv --out o"
    assert "is an input" in stops(line + more)
    assert "is an input" in stops("fit study.csv --out ./study.csv" + more)
    put("d/scores.csv", Path("study.csv").read_text())
    put("d/cleaning.csv", "dog,hound\n")
    assert "is an input" in stops(
        "describe d/scores.csv --corrections d/cleaning.csv --out d" + more
    )
    run("describe study.csv --out e")
    assert "is an input" in stops("describe e/cleaned_lists.csv --out e" + more)


def test_nor_is_it_in_python(a):
    before, result = contents("."), load(a / "fit.nc")
    groups = {"groups": a / "tables/people.csv", "group_column": "group"}
    for write in (
        lambda: analyze(read_lists("study.csv", **groups), out=a),
        lambda: result.save("study.csv"),
        lambda: report(result, "study.csv"),
        lambda: load_norms("english-animals").save(a / "fit.nc"),
    ):
        with pytest.raises(SwirlError, match=r"is an input|another kind of file"):
            write()
    assert contents(".") == before


@pytest.mark.parametrize("name", ["report.html", "tables/edges.csv", "tables", "fit.nc/x"])
def test_a_users_file_in_the_way_stops_the_command(stops, name):
    put(f"o/{name}")
    assert "Move it" in stops(f"{ANALYZE} o --overwrite")


def test_so_does_a_file_that_was_edited(stops, a):
    put("a/tables/effects.csv", "with my notes")
    assert "effects.csv has been changed" in stops(f"{ANALYZE} a --overwrite")


def test_another_commands_results_go_only_when_asked_and_then_all_go(stops, run, a):
    put("a/tables/mine.csv")
    for line in (f"{SCORE} a", "describe study.csv --out a", "fit study.csv --out a/fit.nc"):
        assert "--overwrite" in stops(line)
    run(f"{SCORE} a --overwrite")
    run(f"{SCORE} b")
    left, fresh = ({path.relative_to(x) for path in contents(x)} for x in "ab")
    assert left == fresh | {Path("tables/mine.csv")}


def test_a_report_beside_its_fit_leaves_the_fit_as_it_is(stops, run, a):
    saved = (a / "fit.nc").read_bytes()
    assert run("report a/fit.nc --reference patient --out a")["reference"] == "patient"
    assert json.loads((a / "results.json").read_text())["reference"] == "patient"
    assert (a / "fit.nc").read_bytes() == saved
    assert "not one to share" in stops(f"{ANALYZE} a --shareable --overwrite")
    run(f"{ANALYZE} a")


def test_single_files_are_replaced_only_by_their_like(stops, run):
    line = "fit study.csv --group-column none --method mle --out"
    for name in ("f.nc", "g.nc", "f.nc"):
        run(f"{line} {name}")
    assert "is in the way" in stops(f"{line} table.csv --overwrite")
    run("describe study.csv --suggest s.csv")
    put("s.csv", "my edits")
    assert "has been changed" in stops("describe study.csv --suggest s.csv")


def test_a_fit_that_has_been_reported_belongs_with_its_report(stops, run):
    run("fit study.csv --group-column none --method mle --out o/fit.nc")
    run("report o/fit.nc --out o")
    assert "--overwrite" in stops("fit controls.csv --method mle --out o/fit.nc")
    run("fit study.csv --group-column none --method mle --out p/mine.nc")
    assert "not one to share" in stops(f"{ANALYZE} p --shareable")


def test_a_folder_with_no_record_is_written_again_and_loses_nothing(stops, cli, a):
    shutil.rmtree(a / ".swirlmc")
    put("a/tables/edges.csv", "stale, or edited")
    put("a/tables/mine.csv")
    before = contents("a")
    assert "--overwrite" in stops(f"{SCORE} a")
    assert "not one to share" in stops(f"{ANALYZE} a --shareable")
    status, _, errors = cli(*f"{ANALYZE} a --seed 2".split())
    assert (status, "moved to" in errors) == (0, True)
    assert before.pop(a / "tables/mine.csv") == (a / "tables/mine.csv").read_bytes()
    assert contents("a/earlier-1") == {
        a / "earlier-1" / k.relative_to(a): v for k, v in before.items()
    }
    assert not (a / "tables/edges.csv").exists()
    assert load(a / "fit.nc").seed == 2


def test_the_categories_of_such_a_folder_go_aside_with_it_and_no_other_folder(run, analysis):
    frame = read_lists("study.csv").to_frame()
    frame.assign(category=(frame["position"] % 2).map({0: "é", 1: "b"})).drop(
        columns="position"
    ).to_csv("two.csv", index=False)
    run(ANALYZE.replace("study", "two"), "a")
    shutil.rmtree("a/.swirlmc")
    shutil.copytree(analysis, "a/3-pilot")
    with pytest.warns(SwirlWarning, match="moved to"):
        write_results(load(analysis / "fit.nc"), "a")
    fits = {str(path.parent) for path in Path("a").rglob("fit.nc")}
    assert fits == {"a", "a/3-pilot", "a/earlier-1/1-b", "a/earlier-1/2-é"}


def test_two_runs_at_once_take_turns():
    def write(text, then=lambda: None):
        with Output(Path("o"), "analyze").writing() as scratch:
            put(scratch / "report.html", text)
            then()
            put(scratch / f"figures/{'paper' if text == 'first' else 'checks'}.svg", text)

    second = threading.Thread(target=write, args=["second"])
    write("first", lambda: (second.start(), second.join(0.3)))
    second.join()
    found = {
        path.name: text for path, text in contents("o").items() if ".swirlmc" not in path.parts
    }
    assert found == {"report.html": b"second", "checks.svg": b"second"}


def test_a_run_that_dies_among_its_moves_mixes_nothing_and_can_be_repeated(monkeypatch):
    def write(text):
        with Output(Path("o"), "describe").writing() as scratch:
            for name in ("scores.csv", "salience.csv"):
                put(scratch / name, text)

    def dying(path, target, replace=Path.replace):
        if target.name == "scores.csv":
            raise KeyboardInterrupt
        return replace(path, target)

    write("old")
    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", dying)
        with pytest.raises(KeyboardInterrupt):
            write("new")
    assert [path.read_text() for path in Path("o").glob("*.csv")] == ["new"]
    write("newer")
    assert [path.read_text() for path in Path("o").glob("*.csv")] == ["newer"] * 2


def test_format_1_of_the_record_opens_and_reaches_nothing_outside_its_folder():
    put("o/.swirlmc/written.json", (HERE / "written_format_1.json").read_text())
    put("o/scores.csv")
    put("outside.csv")
    with Output(Path("o"), "describe").writing():
        pass
    assert (Path("o/scores.csv").exists(), Path("outside.csv").exists()) == (False, True)
    put("o/.swirlmc/written.json", '{"format": 2}')
    with pytest.raises(SwirlError, match="later swirlmc"):
        Output(Path("o"), "describe").check()


@pytest.mark.parametrize(
    ("typed", "shown"),
    [
        ("analyze /home/jo/a.csv --out res/jo", "analyze a.csv --out jo"),
        (
            "analyze 'Dr Jo/my lists.csv' --groups=../b.xlsx",
            "analyze 'my lists.csv' --groups=b.xlsx",
        ),
        (r'analyze "C:\Users\Jo B\a.csv" --out=C:\x\y', 'analyze "a.csv" --out=y'),
        (
            "power --people 40/21 --order 1/2/24,1/3/24",
            "power --people 40/21 --order 1/2/24,1/3/24",
        ),
    ],
)
def test_a_report_names_files_without_their_folders(typed, shown):
    assert without_folders(typed) == shown

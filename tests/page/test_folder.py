"""The page answers only its own link, and keeps to the study's folder, which stays whole."""

import errno
import json
import os
import shutil
import signal
import subprocess
import time
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from swirlmc.analysis import classic_scores
from swirlmc.app.page import actions, jobs, reading, routes, runs
from swirlmc.app.page.controls import for_page
from swirlmc.app.page.study import StudyFolder
from swirlmc.data import SwirlError, limits
from swirlmc.models import Swirl

STORED = Path(__file__).parent / "study_format_1"


def ask(url, path="data", method="GET", body=None, **headers):
    parts = urlsplit(url)
    connection = HTTPConnection(parts.hostname, parts.port)
    connection.request(method, path if path[0] == "/" else parts.path + path, body, headers)
    reply = connection.getresponse()
    found = reply.status, reply.read().decode()
    connection.close()
    return found


def test_only_its_own_link_and_its_own_pages_get_an_answer(server, study):
    url, change = server[1], json.dumps({"action": "set_option", "name": "sheet", "value": "x"})
    assert urlsplit(url).hostname == "127.0.0.1"
    assert ask(url)[0] == 200
    foreign = [{"Host": "lab.example"}, {"Origin": "http://lab.example"}, {"Origin": "null"}]
    for headers in [*foreign, {"Sec-Fetch-Site": "cross-site"}, {"Sec-Fetch-Site": "same-site"}]:
        assert ask(url, "data", "POST", change, **headers)[0] == 403
    for path in ("/", "/data", "/wrong/data", f"{urlsplit(url).path[:-2]}/data"):
        assert ask(url, path, "POST", change)[0] == 403
    assert StudyFolder(study).settings().options == {}


def test_nothing_outside_the_folder_is_read_or_written(server, study):
    url, outside = server[1], study.with_name("private.txt")
    outside.write_text("private")
    (study / "results/1").mkdir(parents=True)
    (study / "results/1/link.csv").symlink_to(outside)
    for name in ("link.csv", "..%2F..%2F..%2Fprivate.txt", "..%2F..%2Fstudy.json"):
        assert ask(url, f"files/1/{name}")[0] == 404
    for name in ("..%2F..%2F..%2F..%2Fprivate.txt", "..%2F..%2F..%2Fstudy.json"):
        assert ask(url, f"upload/a/{name}", "PUT", "changed")[0] == 400
    assert (outside.read_text(), StudyFolder(study).settings().options) == ("private", {})

    stored = json.loads((study / "study.json").read_text())
    for edit in (
        {"files": {"lists": ["inputs/../../private.txt"]}},
        {"options": {"scheme": str(outside)}},
    ):
        (study / "study.json").write_text(json.dumps(stored | edit))
        assert "study.json cannot be used" in ask(url)[1]


def test_a_file_past_the_limit_is_refused_at_once(server, study):
    size = {"Content-Length": str(limits.FILE_BYTES + 1)}
    status, said = ask(server[1], "upload/a/huge.csv", "PUT", "", **size)
    assert (status, "and the limit is" in said, list(study.rglob("huge.csv"))) == (400, True, [])


def test_a_full_disk_leaves_the_study_as_it_was(tmp_path, monkeypatch):
    study = StudyFolder.at(tmp_path)
    actions.set_option(study, "language", "de")

    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(Path, "write_bytes", full)
    change = json.dumps({"action": "set_option", "name": "language", "value": "es"})
    assert "Free some space" in routes._act(study, "data", {}, change.encode()).body.decode()
    assert study.settings().options == {"language": "de"}


def test_a_folder_of_other_things_is_not_taken_over(tmp_path):
    (tmp_path / "corrections.csv").write_text("mine")
    with pytest.raises(SwirlError, match="Name a new folder"):
        StudyFolder.at(tmp_path)


@pytest.fixture
def stored(tmp_path):
    return StudyFolder.at(shutil.copytree(STORED, tmp_path / "a colleague's copy"))


def test_a_stored_study_opens_whole_in_another_place(stored):
    settings = stored.settings()
    lists = reading.lists_of(stored, settings)
    assert (list(lists)[1], lists.groups) == (("cat", "dog", "tiger", "tiger"), ("old", "young"))
    job = jobs.of_question(stored, settings)
    assert job.tables["labels.csv"].to_numpy().tolist() == [["group=old", "older adults"]]
    assert job.arguments[-6:-2] == ["--covariates", "age", "--primary", "lambda"]
    (run,) = runs.runs_of(stored)
    assert (run.state, run.command.split()[1]) == ("stopped", "analyze")


def test_the_printed_python_reads_and_fits_what_the_command_does(stored, monkeypatch):
    found = []
    monkeypatch.chdir(stored.folder)
    monkeypatch.setattr(
        "swirlmc.analysis.analyze", lambda *given, **asked: found.append((*given, asked))
    )
    exec(runs.runs_of(stored)[0].record["python"])
    lists, model, asked = found[0]
    assert list(lists) == list(reading.lists_of(stored, stored.settings()))
    assert (model.name, model.covariates, asked["primary"]) == ("hierarchical", ("age",), "lambda")


def test_a_killed_run_is_said_to_have_stopped_and_blocks_no_other(stored, monkeypatch):
    started, popen = [], subprocess.Popen
    monkeypatch.setattr(
        subprocess, "Popen", lambda *x, **y: started.append(popen(*x, **y)) or started[-1]
    )
    actions.run(stored, "question")
    with pytest.raises(SwirlError, match="Run 2 is still going"):
        actions.run(stored, "question")
    while not stored.path("results/2/.swirlmc/started").exists():
        time.sleep(0.05)
    os.kill(started[0].pid, signal.SIGTERM if os.name == "nt" else signal.SIGKILL)
    started[0].wait()
    assert "stopped before it finished" in runs.runs_of(stored)[0].problem
    assert actions.run(stored, "question") == "results?run=3"
    started[1].kill()
    started[1].wait()


@pytest.mark.parametrize(
    ("message", "shown"),
    [
        ("Too few draws. Give more --draws. Or collect more.", "Too few draws. Or collect more."),
        ("Say so with --time-unit ms.", "Say so with “Unit of the times” set to milliseconds."),
        ("Check --item-column and the '--word'.", "Check the role “Words” and the '--word'."),
    ],
)
def test_a_message_names_controls_and_drops_advice_that_cannot_be_followed(message, shown):
    assert for_page(SwirlError(message)) == shown


def add(study, role, name, content):
    (path := study.incoming("batch", name)).parent.mkdir(parents=True)
    path.write_text(content)
    actions.take_in(study, "batch", role)


def with_lists(folder, *lists):
    rows = (f"P{k},{word}\n" for k, own in enumerate(lists) for word in own.split())
    add(study := StudyFolder.at(folder), "lists", "lists.csv", "id,word\n" + "".join(rows))
    return study


def test_retyping_a_word_takes_no_other_into_the_scheme(tmp_path):
    study = with_lists(tmp_path, "cat dog xqzv cow", "cat table cow")
    add(study, "scheme", "scheme.csv", "pets,cat\npets,dog\nfarm,cow\n")
    actions.decide(study, "xqzv", value="table")
    scores = classic_scores(reading.lists_of(study, study.settings()))
    assert scores["intrusions"].tolist() == [1, 1]


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("form", ["elefant", "elephants"])
def test_a_words_other_forms_follow_its_correction(form, order, tmp_path):
    study = with_lists(tmp_path, "elephant dog cow", f"{form} dog bear", "elephant cow")
    for word, choice in [(form, {"verdict": "accept"}), ("elephant", {"value": "[drop]"})][::order]:
        actions.decide(study, word, **choice)
    assert list(reading.lists_of(study, study.settings()))[:2] == [("dog", "cow"), ("dog", "bear")]


def test_no_file_is_replaced_in_silence_or_left_behind(tmp_path):
    study = with_lists(tmp_path, "cat dog")
    with pytest.raises(SwirlError, match=r"already has lists\.csv"):
        add(study, "lists", "lists.csv", "id,word\nB,cow\n")
    for role, name in [("answers", "a1"), ("answers", "a2"), ("scheme", "s1"), ("scheme", "s2")]:
        add(study, role, f"{name}.csv", "pets,cat\n")
    named = [tmp_path / name for names in study.settings().files.values() for name in names]
    assert sorted(named) == sorted(tmp_path.rglob("*.csv"))
    assert sorted(path.stem for path in named) == ["a1", "a2", "lists", "s2"]


def test_folders_added_one_by_one_give_the_ids_that_they_would_together(tmp_path):
    study = StudyFolder.at(tmp_path)
    add(study, "lists", "north/p1.txt", "cat\ndog\ncow\n")
    study.path("results/1").mkdir(parents=True)
    study.path("results/1/run.json").write_text(json.dumps({"arguments": ["inputs/1/north"]}))
    for site in ("south", "west"):
        add(study, "lists", f"{site}/p1.txt", "pig\nhen\ngoat\n")
    actions.set_option(study, "files_are", "subject")
    lists = reading.lists_of(study, study.settings())
    assert list(lists.subjects) == ["north/p1", "south/p1", "west/p1"]
    left = sorted(path.relative_to(tmp_path).as_posix() for path in tmp_path.glob("inputs/*/*"))
    assert left == ["inputs/1/north", *study.settings().of("lists")]


def test_a_long_runs_forecast_is_shown_beside_the_way_to_cancel_it(tmp_path):
    study = StudyFolder.at(tmp_path)
    study.path("results/1/.swirlmc").mkdir(parents=True)
    study.path("results/1/run.json").write_text("{}")
    study.path("results/1/log.txt").write_text(
        "Warning: This will take about 49 min. For a first look, give --method advi.\n"
    )
    shown = routes._screen(study, "results", {})
    assert ">This will take about 49 min.<" in shown
    assert 'data-action="cancel"' in shown


def test_a_covariate_may_have_a_comma_in_its_name(tmp_path):
    study = with_lists(tmp_path, "cat dog", "dog cow", "cow cat")
    add(study, "groups", "people.csv", 'id,"Age, years",iq\nP0,61,99\nP1,70,104\nP2,66,90\n')
    for name in ("Age, years", "iq"):
        actions.tick(study, "covariates", name, True)
    lists = reading.lists_of(study, study.settings())
    model = Swirl.preset("hierarchical", **jobs._model(study.settings(), lists))
    assert list(model.design(model.prepare(lists)).slope_names) == ["Age, years", "iq"]


def test_one_patients_list_is_checked_before_the_run_and_the_newest_fit_comes_first(tmp_path):
    study = StudyFolder.at(tmp_path)
    for number in ("9", "10"):
        study.path("results", number).mkdir(parents=True)
        for name in ("fit.nc", "paper.docx"):
            study.path("results", number, name).touch()
    assert jobs.references(study, study.settings()) == ["results/10/fit.nc", "results/9/fit.nc"]
    actions.set_option(study, "said", "cat dog cow\npig hen goat")
    with pytest.raises(SwirlError, match="by commas or new lines"):
        jobs.of_patient(study, study.settings())


def test_a_second_page_clears_old_uploads_and_not_one_that_is_arriving(tmp_path):
    study = StudyFolder.at(tmp_path)
    for batch in ("old", "new"):
        study.incoming(batch).mkdir(parents=True)
    os.utime(study.incoming("old"), (0, 0))
    study.discard_abandoned()
    assert [study.incoming(batch).exists() for batch in ("old", "new")] == [False, True]

"""The real command, in its own process, killed while participants are answering."""

import http.client
import json
import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from itertools import count

import pytest

from swirlmc.app.collect.workers import Learners

MAIN = "import sys; from swirlmc.app.cli import main; sys.exit(main())"


@contextmanager
def command(lab):
    arguments = [sys.executable, "-c", MAIN, "collect", lab.study, "--port", "0", "--json"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(arguments, text=True, **pipes) as process:
        try:
            printed = "".join(iter(lambda: process.stdout.readline() or "}\n", "}\n"))
            assert printed, process.stderr.read()
            lab.adopt(json.loads(printed + "}"))
            yield process
        finally:
            process.kill()


def test_what_was_acknowledged_is_stored_once(lab, check_shown_keys):
    lab.write('[fluency]\ncategories = ["animals"]\n[limits]\nrequests_per_second = 1000')
    acknowledged, enough = [], threading.Event()

    def type_until_cut_off(person):
        for number in count():
            word = f"{person.name} {number}"
            try:
                assert person.say(word, uid=word) == "stored"
            except (OSError, http.client.HTTPException):
                return word
            acknowledged.append(word)
            if len(acknowledged) >= 60:
                enough.set()

    with ThreadPoolExecutor(6) as pool, command(lab) as process:
        check_shown_keys(["collect"], lab.about)
        people = [lab.begin(f"p{number}") for number in range(6)]
        typing = pool.map(type_until_cut_off, people)
        assert enough.wait(60)
        process.kill()
        in_doubt = list(typing)

    assert set(acknowledged) <= set(lab.rows("lists", "item")) <= {*acknowledged, *in_doubt}
    lab.serve()
    for person, word in zip(people, in_doubt, strict=True):
        assert person.say(word, uid=word) == "stored"
    assert sorted(lab.rows("lists", "item")) == sorted(acknowledged + in_doubt)


def test_a_killed_study_leaves_no_worker_and_goes_on_from_its_answers(lab, judgements, reply):
    lab.write(judgements("label"))
    with command(lab) as process:
        ann = lab.begin("ann")
        for _ in range(4):
            ann.post("answer", **reply("label", ann.screen))
        asked = ann.screen
        process.kill()
        # The worker shares these pipes, so they close only once it has ended too.
        process.communicate(timeout=60)

    lab.serve()
    assert ann.screen == asked
    ann.post("answer", **reply("label", asked))
    assert ann.screen["screen"] == "done"
    assert lab.rows("answers", "question") == ["1", "2", "3", "4", "5"]


@pytest.mark.skipif(os.name != "posix", reason="only POSIX lets a process handle being stopped")
def test_a_stopped_server_ends_quietly_and_has_logged_no_one(lab):
    lab.write('[fluency]\ncategories = ["animals"]')
    with command(lab) as process:
        lab.begin("ann")
        process.terminate()
        assert process.communicate(timeout=60) == ("", "")
        assert process.returncode == 0


@pytest.mark.slow
def test_a_worker_that_dies_is_started_again(lab, judgements, reply):
    with closing(Learners(1)) as workers:
        lab.serve(judgements("label"), workers=workers)
        ann = lab.begin("ann")
        ann.post("answer", **reply("label", ann.screen))
        workers._pools[0].submit(os._exit, 1).exception()
        assert ann.screen["refused"] == "busy"
        assert ann.screen["number"] == 2

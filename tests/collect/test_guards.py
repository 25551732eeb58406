"""Who may see what, and the limits."""

import asyncio
import json
import sqlite3
from contextlib import closing
from types import SimpleNamespace

import pytest
import uvicorn

from swirlmc.app.collect import guards
from swirlmc.data import read_lists

FLUENCY = '[fluency]\ncategories = ["animals"]\nfinish_after = 0\n'


def test_participants_are_kept_apart(lab):
    lab.serve(FLUENCY)
    ann, bob = lab.begin("ann"), lab.begin("bob")
    assert ann.say("cat", uid="same") == bob.say("dog", uid="same") == "stored"
    assert [said["text"] for said in bob.screen["responses"]] == ["dog"]
    assert bob.say("cow", participant=1) == "invalid"
    assert bob.join(id="ann") == "id_taken"
    for stranger in lab.visitor("ANN"), lab.visitor("ann"):
        assert stranger.join() == "id_taken"
        assert stranger.screen["refused"] == stranger.say("cow") == "key_unknown"
    assert lab.rows("lists", "subject", "item") == [("ann", "cat"), ("bob", "dog")]


def test_only_the_token_opens_the_researchers_routes(lab):
    lab.serve(FLUENCY)
    ann = lab.begin("ann")
    for caller in ann, lab.visitor(key=""), lab.visitor(key=lab.researcher.key[:-1]):
        assert caller.get("researcher/progress")["refused"] == "token"
        assert caller.get("researcher/export/lists.csv")["refused"] == "token"
        assert caller.post("researcher/key", id="ann") == "token"
    researcher = lab.researcher
    lab.serve()
    assert researcher.get("researcher/progress")["participants"][0]["status"] == "started"
    downloaded = researcher.request("/api/researcher/export/lists.csv")[2]
    assert downloaded == lab.export("lists").read_bytes()
    assert researcher.get("researcher/export/other.csv")["refused"] == "unknown"


def test_a_new_key_shuts_out_the_old(lab):
    lab.serve(FLUENCY)
    ann = lab.begin("ann")
    ann.say("cat")
    key = json.loads(lab.researcher.request("/api/researcher/key", {"id": "ann"})[2])["key"]
    assert ann.screen["refused"] == "key_unknown"
    assert lab.visitor(key=key).screen["responses"][0]["text"] == "cat"


def test_it_listens_on_loopback_and_stores_no_address_or_secret(lab):
    lab.serve('link_parameters = ["SESSION_ID"]\n' + FLUENCY)
    ann = lab.begin("ann", link={"SESSION_ID": "=s1", "email": "unasked-for"})
    ann.say("cat")
    assert lab.about["host"] == "127.0.0.1"
    assert lab.rows("participants", "SESSION_ID") == ["'=s1"]
    stored = lab.database.read_bytes().decode("latin-1")
    assert "cat" in stored
    for private in "127.0.0.1", ann.key, lab.researcher.key, "unasked-for":
        assert private not in stored


def test_the_code_comes_only_at_the_end(lab):
    address = "https://panel.example/credit?token=SECRET&who={id}&cc={code}"
    lab.serve(f'completion_code = "C0 DE"\ncompletion_url = "{address}"\n' + FLUENCY)
    ann = lab.begin("ann@lab")
    _, headers, page = ann.request("/")
    assert "default-src 'none'" in headers["Content-Security-Policy"]
    assert "Set-Cookie" not in headers
    for secret in "C0 DE", "SECRET", "animals":
        assert secret not in page.decode()
    assert "C0 DE" not in str(ann.screen)
    ann.post("end", round=1)
    assert ann.screen["url"] == "https://panel.example/credit?token=SECRET&who=ann%40lab&cc=C0%20DE"
    assert "SECRET" not in lab.export("versions").read_text("utf-8")


def test_bad_requests_are_refused_with_the_cause(lab):
    lab.serve(FLUENCY + "[limits]\nresponse_characters = 5\nresponses = 2\nparticipants = 1")
    for name in "", "undefined", "{{%PROLIFIC_PID%}}", "%SURVEY_CODE%", "=1", "a" * 65:
        assert lab.visitor(name).join() == "id_invalid"
    assert lab.visitor("ann", key="short").join() == "invalid"
    ann = lab.begin("ann")
    assert lab.visitor("bob").join() == "full"

    assert ann.say("badger") == "too_long"
    assert "5 characters" in ann.message
    assert ann.say("x" * guards.REQUEST_BYTES) == "size"
    assert "16,384 bytes" in ann.message
    for text in " ", "a\nb", "a\0", "\ud83d", 7:
        assert ann.say(text) == "invalid"
    for seconds in -1, float("nan"), "1":
        assert ann.say("cat", seconds) == "invalid"
    for body in b"", b"{", b"[]", b"\xff":
        assert ann.request("/api/response", body)[0] in (400, 422)
    assert [ann.say(word) for word in ("zebra", "cat", "dog")] == ["stored", "stored", "too_many"]
    assert lab.rows("lists", "item") == ["zebra", "cat"]


def test_one_persons_flood_slows_no_one_else(lab, monkeypatch):
    clock = SimpleNamespace(monotonic=lambda: 0.0)
    monkeypatch.setattr(guards, "time", clock)
    lab.serve(FLUENCY + "[limits]\nrequests_per_second = 0.5\narrivals_per_second = 0.2")
    ann, bob = lab.begin("ann"), lab.begin("bob")
    assert lab.visitor("cy").join() == "rate"
    # Ten seconds' worth may come at once, and the start took one.
    assert [ann.say("cat") for _ in range(5)] == ["stored"] * 4 + ["rate"]
    status, headers, _ = ann.request("/api/screen")
    assert (status, headers["Retry-After"]) == (429, "2")
    assert bob.say("dog") == "stored"
    clock.monotonic = lambda: 2.0
    assert [ann.say("cat") for _ in range(2)] == ["stored", "rate"]


def test_a_response_that_cannot_be_stored_is_not_acknowledged(lab, monkeypatch):
    connect = sqlite3.connect
    monkeypatch.setattr(sqlite3, "connect", lambda *a, **k: connect(*a, **k | {"timeout": 0.05}))
    lab.serve(FLUENCY)
    ann = lab.begin("ann")
    with closing(sqlite3.connect(lab.database)) as viewer:
        # A reader lets the insert through, and blocks only its commit.
        viewer.execute("BEGIN")
        viewer.execute("SELECT * FROM participants").fetchall()
        assert ann.say("cat", uid="a") == "busy"
    assert lab.rows("participants", "responses") == ["0"]
    assert ann.say("cat", uid="a") == "stored"
    assert lab.rows("lists", "item") == ["cat"]


@pytest.mark.parametrize("prefix", ["", "/study"])
def test_a_proxy_may_strip_its_path_or_leave_it(lab, prefix):
    lab.serve(FLUENCY, public_url="https://lab.example/study")
    assert lab.about["researcher_url"].startswith("https://lab.example/study/researcher#")
    ann = lab.visitor("ann")
    assert ann.request(f"{prefix}/")[0] == 200
    assert ann.request(f"{prefix}/api/join", {"id": "ann", "version": 1})[0] == 200


def test_ids_may_hold_combining_marks_and_joiners(lab):
    lab.serve(FLUENCY)
    names = ["प्रिया", "प्रिय", "น้ำ", "علی\u200cرضا", "e\u0301"]
    for name in names:
        lab.begin(name).say("cat")
    assert lab.visitor("é").join() == "id_taken"
    assert lab.visitor("\u0301e").join() == lab.visitor("a\u202eb").join() == "id_invalid"
    assert read_lists(lab.export("lists"), keep_incomplete=True).subjects == tuple(names)


def test_windows_gets_the_selector_loop(lab, monkeypatch):
    # The stand-in for Windows: uvicorn would choose a loop of another class, if it were asked.
    class OtherLoop(asyncio.SelectorEventLoop):
        pass

    monkeypatch.setattr(uvicorn.Config, "get_loop_factory", lambda _: OtherLoop)
    loops, call = [], guards.RequestFilter.__call__

    async def noting(self, scope, receive, send):
        loops.append(type(asyncio.get_running_loop()))
        await call(self, scope, receive, send)

    monkeypatch.setattr(guards.RequestFilter, "__call__", noting)
    lab.serve(FLUENCY)
    lab.begin("ann")
    assert set(loops) == {asyncio.SelectorEventLoop}

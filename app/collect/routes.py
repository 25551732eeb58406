"""The web application. Plain `def` routes run in threads, so that a disk write stalls no one."""

import secrets
import sqlite3
import tempfile
from pathlib import Path
from typing import Annotated, Any

from fastapi import APIRouter, Depends, FastAPI, Header, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.exceptions import RequestValidationError
from starlette import responses

from ...data import write_csv
from ...data.files import records
from ..output import warn
from .export import DATA_FILE, export, progress
from .guards import Refusal
from .learners import Learners
from .messages import Consent, End, Person, Reply, Response, Start
from .pages import participant_page, researcher_page
from .participants import Participants
from .store import Store
from .study import Study
from .tasks import History, Screen, Tasks

# Not `Authorization`, which a lab's proxy may want for a password of its own.
Key = Annotated[str, Header(alias="X-Study-Key")]
STORED = {"stored": True}


def application(
    study: Study, store: Store, version: int, token: str, learners: Learners | None
) -> FastAPI:
    # FastAPI's own documentation pages would load outside scripts.
    app = FastAPI(openapi_url=None, redirect_slashes=False)
    people = Participants(study, store, version)
    tasks = Tasks(study, store, people)
    study_page, progress_page = participant_page(study, store.id, version), researcher_page(study)
    for error in (Refusal, RequestValidationError, sqlite3.OperationalError):
        app.add_exception_handler(error, _refuse)

    @app.get("/")
    async def participate() -> responses.Response:
        return study_page.response()

    @app.get("/researcher")
    async def oversee() -> responses.Response:
        return progress_page.response()

    @app.get("/api/screen")
    async def screen(key: Key = "") -> Screen:
        found = await run_in_threadpool(tasks.screen, key)
        while isinstance(found, History):
            assert learners is not None
            turn = await learners.turn(found.participant, found.seed, found.answers)
            found = await run_in_threadpool(tasks.advance, found, turn)
        return found

    @app.post("/api/join")
    def join(consent: Consent, key: Key = "") -> dict[str, bool]:
        people.join(key, consent)
        return STORED

    @app.post("/api/start")
    def start(message: Start, key: Key = "") -> dict[str, bool]:
        tasks.start(key, message)
        return STORED

    @app.post("/api/response")
    def respond(message: Response, key: Key = "") -> dict[str, bool]:
        tasks.respond(key, message)
        return STORED

    @app.post("/api/end")
    def end(message: End, key: Key = "") -> dict[str, bool]:
        tasks.end(key, message)
        return STORED

    @app.post("/api/answer")
    def answer(message: Reply, key: Key = "") -> dict[str, bool]:
        tasks.answer(key, message)
        return STORED

    app.include_router(_researcher(study, store, people, token))
    return app


def _researcher(study: Study, store: Store, people: Participants, token: str) -> APIRouter:
    async def check(key: Key = "") -> None:
        if not secrets.compare_digest(key.encode(), token.encode()):
            message = "This page needs the whole researcher's link, which swirlmc collect printed."
            raise Refusal(403, "token", message)

    router = APIRouter(prefix="/api/researcher", dependencies=[Depends(check)])
    names = [DATA_FILE[study.task], *["rounds"] * bool(study.timed), "participants", "versions"]

    @router.get("/progress")
    def how_far() -> dict[str, Any]:
        return {"participants": records(progress(store, study.task)), "files": names}

    @router.get("/export/{name}.csv")
    def download(name: str, finished_only: bool = False) -> responses.Response:
        if name not in names:
            raise Refusal(404, "unknown", f"The files are: {', '.join(names)}.")
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "table.csv")
            write_csv(export(store, finished_only=finished_only).tables[name], path)
            return responses.Response(path.read_bytes(), media_type="text/csv")

    @router.post("/key")
    def new_key(person: Person) -> dict[str, str]:
        return {"key": people.new_key(person.id)}

    return router


async def _refuse(request: Request, error: Exception) -> responses.Response:
    if isinstance(error, Refusal):
        return error.response()
    if isinstance(error, RequestValidationError):
        first = error.errors()[0]
        where = ascii(first["loc"][-1])
        return Refusal(
            422, "invalid", f"The request's {where} is wrong: {first['msg']}."
        ).response()
    warn(f"The database cannot be used ({error}). Pages keep their responses, and will try again.")
    return Refusal(503, "busy", "The server could not store this. Try again.", 1).response()

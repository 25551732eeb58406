"""The web application. Plain `def` routes run in threads, so that a disk write stalls no one."""

import sqlite3
import time
from collections.abc import Callable
from concurrent.futures.process import BrokenProcessPool
from typing import Annotated

from fastapi import Depends, FastAPI, Header, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.exceptions import RequestValidationError
from starlette import responses

from ..output import warn
from .guards import Refusal
from .learners import History
from .messages import Consent, Declining, End, Key, QuestionReply, Response, Start, Undo
from .pages import participant_page, researcher_page
from .participants import Participants
from .researcher import researcher_routes
from .responses import TypedResponses
from .saved_learners import remove_unneeded
from .store import Store
from .study import StudyFile
from .tasks import Screen, Tasks
from .workers import Learners

STORED = {"stored": True}


def application(
    study: StudyFile,
    store: Store,
    version: int,
    token: str,
    workers: Learners | None,
    public_url: str | None = None,
) -> FastAPI:
    async def check_database(expected: Annotated[str, Header(alias="X-Study-Id")] = "") -> None:
        """A page that is still open must not act on a database that has replaced its own."""
        if expected and expected != store.id:
            raise study.refusal(409, "stale")

    # FastAPI's own documentation pages would load outside scripts.
    app = FastAPI(openapi_url=None, redirect_slashes=False, dependencies=[Depends(check_database)])
    people = Participants(study, store, version)
    tasks, typed = Tasks(study, store, people), TypedResponses(study, store, people)
    study_page = participant_page(study, store.id, version)
    progress_page = researcher_page(study, store.id)
    for error in (Refusal, RequestValidationError, sqlite3.OperationalError, BrokenProcessPool):
        app.add_exception_handler(error, _refuse)

    @app.get("/")
    async def participate() -> responses.Response:
        return study_page.response()

    @app.get("/researcher")
    async def oversee() -> responses.Response:
        return progress_page.response()

    @app.get("/api/screen")
    async def screen(reply: responses.Response, key: Key = "") -> Screen:
        found = await run_in_threadpool(tasks.screen, key)
        while isinstance(found, History):
            if (
                question := await workers.next_question(found)
                if workers
                else tasks.without_learner(found)
            ):
                try:
                    found = await run_in_threadpool(tasks.advance, key, found, question)
                except Refusal:
                    # The learner of someone who was just deleted may have been saved again.
                    await run_in_threadpool(remove_unneeded, store)
                    raise
        # A page times a reload by this, since a device's own clock can be set.
        reply.headers["X-Study-Time"] = f"{time.time():.3f}"
        return found

    @app.post("/api/decline")
    def decline(person: Declining, key: Key = "") -> dict[str, bool]:
        return STORED | {"enrolled": people.decline(key, person.id)}

    app.post("/api/join")(_storing(Consent, people.join))
    app.post("/api/start")(_storing(Start, tasks.start))
    app.post("/api/response")(_storing(Response, typed.add))
    app.post("/api/undo")(_storing(Undo, typed.undo))
    app.post("/api/end")(_storing(End, tasks.end))
    app.post("/api/answer")(_storing(QuestionReply, tasks.answer))
    app.include_router(researcher_routes(study, store, people, token, public_url))
    return app


def _storing[M](kind: type[M], store: Callable[[str, M], None]) -> Callable[..., dict[str, bool]]:
    """A route that checks a message of this `kind`, stores it and acknowledges it."""

    def route(message: kind, key: Key = "") -> dict[str, bool]:  # type: ignore[valid-type]
        store(key, message)
        return STORED

    return route


async def _refuse(request: Request, error: Exception) -> responses.Response:
    if isinstance(error, Refusal):
        return error.response()
    if isinstance(error, RequestValidationError):
        first = error.errors()[0]
        where = ascii(first["loc"][-1])
        return Refusal(
            422, "invalid", f"The request's {where} is wrong: {first['msg']}."
        ).response()
    if isinstance(error, BrokenProcessPool):
        return Refusal(503, "busy", "The learner is restarting. Try again.", 1).response()
    warn(f"The database cannot be used ({error}). Pages keep their responses, and will try again.")
    return Refusal(503, "busy", "The server could not store this. Try again.", 1).response()

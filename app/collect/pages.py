"""The two pages. Each is one response, so it works under any path and loads nothing else."""

import base64
import hashlib
from importlib.resources import files
from typing import Any

from jinja2 import Environment, PackageLoader
from starlette.responses import HTMLResponse

from .study import StudyFile
from .wording import WORDING


class WebPage:
    def __init__(self, scripts: list[str], settings: Any, **text: str) -> None:
        static = files(__package__) / "static"
        style = (static / "page.css").read_text("utf-8")
        script = "\n".join((static / f"{name}.js").read_text("utf-8") for name in scripts)
        templates = Environment(loader=PackageLoader(__package__), autoescape=True)
        self._html = templates.get_template("page.html").render(
            **text, style=style, script=script, settings=settings
        )
        self._policy = (
            f"default-src 'none'; script-src {_digest(script)}; style-src {_digest(style)}; "
            "connect-src 'self'; img-src data:; base-uri 'none'; form-action 'none'"
        )

    def response(self) -> HTMLResponse:
        return HTMLResponse(self._html, headers={"Content-Security-Policy": self._policy})


def _digest(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"


def participant_page(study: StudyFile, study_id: str, version: int) -> WebPage:
    """Holds no category, word or completion code: those come when it is their turn."""
    public = {"title", "consent", "instructions", "without_id", "link_parameters"}
    settings = study.model_dump(include=public) | {
        "id": study_id,
        "version": version,
        "id_parameters": study.id_parameters,
        "phrases": study.phrases,
        "response_characters": study.limits.response_characters,
    }
    if study.timed:
        settings |= study.timed.model_dump(include={"seconds", "finish_after", "show_responses"})
    if study.judgements:
        settings |= study.judgements.model_dump(include={"question", "questions", "stop_below"})
    scripts = ["common", "text", "presses", "screens", "outbox", "clock", "timed", "questions"]
    return WebPage(
        [*scripts, "consent", "participant"],
        settings,
        title=study.title,
        language=study.language,
        direction=study.direction,
        no_script=study.phrases["no_script"],
    )


def researcher_page(study: StudyFile, study_id: str) -> WebPage:
    settings = {"id": study_id, "title": study.title, "id_parameter": study.id_parameters[0]}
    return WebPage(
        ["common", "researcher"],
        settings,
        title=f"Progress: {study.title}",
        language="en",
        direction="ltr",
        no_script=WORDING["no_script"],
    )

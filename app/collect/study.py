"""The study file: its keys, their defaults, and a plain message for each mistake."""

import re
import tomllib
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError, model_validator

from ...data import SwirlError, limits
from ...data.errors import some
from ...data.log import ReadingMessages
from ...data.text import MISSING_WORDS, name_key, normalise_word
from .export import PARTICIPANT_COLUMNS
from .guards import Refusal
from .store import TASKS
from .wording import WORDING, direction, untranslated
from .words import distinct_words

ID_PARAMETERS = ["PROLIFIC_PID", "id", "participant", "pid", "survey_code", "workerId"]


def _distinct(names: list[str]) -> list[str]:
    seen = set()
    for name in names:
        if normalise_word(name) in MISSING_WORDS:
            raise ValueError(f"'{name}' would be read back as an empty cell. Leave it out")
        if normalise_word(name) in seen:
            raise ValueError(f"'{name}' is there twice. Keep one")
        seen.add(normalise_word(name))
    return names


def _address(url: str) -> str:
    if not url.startswith(("https://", "http://")):
        raise ValueError("it should start with https://")
    _only_blanks(url, ["{id}", "{code}"])
    return url


def _only_blanks(text: str, allowed: list[str]) -> None:
    for blank in re.findall(r"\{\w*\}", text):
        if blank not in allowed:
            raise ValueError(f"{blank} cannot be filled in. It may hold: {some(allowed) or 'none'}")


def _wording(own: dict[str, str]) -> dict[str, str]:
    for key, text in own.items():
        if key not in WORDING:
            raise ValueError(f"'{key}' is not a key. {_suggest(key, list(WORDING))}")
        _only_blanks(text, re.findall(r"\{\w*\}", WORDING[key]))
    return own


def _columns(names: list[str]) -> list[str]:
    if taken := [name for name in names if name_key(name) in map(name_key, PARTICIPANT_COLUMNS)]:
        raise ValueError(f"the export already has a column '{taken[0]}'. Use another name")
    return names


Text = Annotated[str, Field(min_length=1)]
Name = Annotated[str, Field(max_length=200), AfterValidator(lambda name: " ".join(name.split()))]
Names = Annotated[list[Name], AfterValidator(_distinct)]


class Section(BaseModel):
    model_config = ConfigDict(
        extra="forbid", frozen=True, strict=True, str_strip_whitespace=True, allow_inf_nan=False
    )


class TimedTask(Section):
    seconds: float
    finish_after: float | None = Field(default=None, ge=0)
    show_responses: bool = True

    @model_validator(mode="after")
    def _can_finish_early(self) -> Self:
        if (self.finish_after or 0) >= self.seconds:
            raise ValueError(f"finish_after should be below seconds, which is {self.seconds:g}")
        return self


class FluencyTask(TimedTask):
    categories: Names = Field(min_length=1, max_length=100)
    # `read_lists` takes times past 1,000 for milliseconds.
    seconds: float = Field(default=60.0, ge=1, le=1000)
    shuffle: bool = True
    prompts: dict[str, Text] = {}

    @model_validator(mode="after")
    def _prompts_have_categories(self) -> Self:
        if strays := self.prompts.keys() - set(self.categories):
            raise ValueError(f"prompts names '{min(strays)}', which is not among the categories")
        return self


class VolunteeringTask(TimedTask):
    labels: Names = Field(min_length=2, max_length=20)
    seconds: float = Field(default=900.0, ge=1, le=7200)


class JudgementsTask(Section):
    words: Names = Field(min_length=2, max_length=limits.ITEMS)
    question: Literal["label", "select", "best-worst", "rank"] = "select"
    set_size: int = Field(default=4, ge=2, le=10)
    pick: Literal["active", "random"] = "active"
    questions: int = Field(default=30, ge=1, le=2000)
    stop_below: float = Field(default=0.0, ge=0, lt=1)
    vectors: Text | None = None
    dimensions: int = Field(default=100, ge=1, le=1500)

    @model_validator(mode="after")
    def _fills_a_set(self) -> Self:
        if self.question != "label" and self.set_size > len(self.words):
            raise ValueError(f"set_size is {self.set_size}, with only {len(self.words)} words")
        return self


class Limits(Section):
    participants: int = Field(default=10_000, ge=0)
    response_characters: int = Field(default=100, ge=1, le=limits.RESPONSE_CHARACTERS)
    responses: int = Field(default=1000, ge=1)
    requests_per_second: float = Field(default=10.0, gt=0)
    arrivals_per_second: float = Field(default=50.0, gt=0)


class StudyFile(Section):
    title: Text
    consent: Text
    instructions: Text
    debrief: str = ""
    completion_code: Text | None = None
    completion_url: Annotated[str, AfterValidator(_address)] | None = None
    id_parameter: Text | None = None
    without_id: Literal["ask", "assign", "refuse"] = "ask"
    link_parameters: Annotated[Names, AfterValidator(_columns)] = Field(default=[], max_length=10)
    language: Text = "en"
    seed: int = 1
    fluency: FluencyTask | None = None
    volunteering: VolunteeringTask | None = None
    judgements: JudgementsTask | None = None
    limits: Limits = Limits()
    wording: Annotated[dict[str, Text], AfterValidator(_wording)] = {}

    @model_validator(mode="after")
    def _has_one_task(self) -> Self:
        if sum(getattr(self, name) is not None for name in TASKS) != 1:
            raise ValueError(
                "a study has exactly one of [fluency], [volunteering] and [judgements]"
            )
        return self

    @property
    def task(self) -> str:
        return next(name for name in TASKS if getattr(self, name))

    @property
    def timed(self) -> TimedTask | None:
        return self.fluency or self.volunteering

    @property
    def id_parameters(self) -> list[str]:
        return [self.id_parameter] if self.id_parameter else ID_PARAMETERS

    @property
    def phrases(self) -> dict[str, str]:
        return WORDING | self.wording

    @property
    def direction(self) -> str:
        return direction(self.language, self.title + self.consent + self.instructions)

    def refusal(self, status: int, code: str, number: int = 0) -> Refusal:
        """One that a participant may read, and so in the study's own words."""
        return Refusal(status, code, self.phrases[code].replace("{number}", str(number)))


SECTIONS: dict[str, type[Section]] = {
    "fluency": FluencyTask,
    "volunteering": VolunteeringTask,
    "judgements": JudgementsTask,
    "limits": Limits,
}


def read_study(
    path: Path, messages: ReadingMessages | None = None, words_in_use: list[str] | None = None
) -> StudyFile:
    """`messages` gets what was read from a file of words, and any gaps in a translation.

    `words_in_use` take the place of that file's words.
    """
    messages = messages or ReadingMessages()
    if not path.is_file():
        raise SwirlError(
            f"{path}: there is no such file. For a study to start from, run: "
            "swirlmc collect example fluency"
        )
    limits.check(path.name, path.stat().st_size, limits.FILE_BYTES, "bytes")
    try:
        written = tomllib.loads(path.read_text("utf-8-sig"))
    except UnicodeError:
        raise SwirlError(f"{path.name} is not UTF-8 text. Save it as UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        raise SwirlError(
            f'{path.name} is not valid TOML: {error}. Text goes in straight "quotation marks".'
        ) from None
    match written:
        case {"judgements": {"words": str(name)}}:
            words = distinct_words(path.parent / name, messages)
            if words_in_use and words_in_use != words:
                differ = some(map(repr, sorted(set(words) ^ set(words_in_use)))) or "their order"
                messages.warnings.append(
                    f"This study is under way, and goes on with the {len(words_in_use):,} words "
                    f"that it began with. They differ from those just read in {differ}."
                )
            written["judgements"]["words"] = words_in_use or words
    try:
        study = StudyFile.model_validate(written)
    except ValidationError as error:
        raise SwirlError("\n  ".join([f"{path.name}:", *map(_explain, error.errors())])) from None
    task = study.judgements.question if study.judgements else study.task
    if missing := untranslated(study.language, study.wording, task):
        messages.warnings.append(
            f"{path.name}: participants will read English wherever [wording] lacks a key. "
            f"Add: {', '.join(missing)}."
        )
    return study


def _explain(error: Any) -> str:
    place = error["loc"]
    key = "".join(f", entry {p + 1}" if isinstance(p, int) else f".{p}" for p in place)[1:]
    match error["type"]:
        case "missing":
            return f"{key} is missing. Add it."
        case "extra_forbidden":
            return f"{key} is not a key. {_where_it_belongs(place)}."
        case "value_error":
            return f"{key}: {error['ctx']['error']}.".removeprefix(": ")
        case "model_type":
            return f"{key} should be a table. Write [{key}] above its keys."
    rule = re.sub(r"^(Input|String|List)", "it", error["msg"]).replace(" after validation", "")
    return f"{key} is {repr(error['input'])[:60]}, but {rule}."


def _where_it_belongs(place: tuple[str, ...]) -> str:
    key = place[-1]
    if key in StudyFile.model_fields:
        return "Move it above the first [table]"
    homes = [f"[{name}]" for name, section in SECTIONS.items() if key in section.model_fields]
    if homes:
        return f"It belongs under {' or '.join(homes)}"
    return _suggest(key, list(SECTIONS.get(place[0], StudyFile).model_fields))


def _suggest(key: str, known: list[str]) -> str:
    close = get_close_matches(key.lower(), known, 1)
    return f"Perhaps you meant {close[0]}" if close else f"The keys are: {', '.join(known)}"

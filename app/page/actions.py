"""What the user can do. Each action saves one decision, and may name a screen to go to."""

import secrets
from collections.abc import Callable
from typing import Any

from ...data import SwirlError
from ...data.files import write_csv
from ...data.lists.rivals import SeveralReadingsError
from . import jobs, reading, runs, words
from .controls import READING, ROLES
from .study import StudyFolder


def set_option(study: StudyFolder, name: str, value: Any) -> None:
    with study.changing() as settings:
        settings.set(name, value.strip() if isinstance(value, str) and name != "said" else value)


def tick(study: StudyFolder, name: str, item: str, value: bool) -> None:
    with study.changing() as settings:
        others = [one for one in settings.options.get(name, ()) if one != item]
        settings.set(name, [*others, item] if value else others)


def label(study: StudyFolder, name: str, value: str) -> None:
    with study.changing() as settings:
        settings.labels[name] = value.strip()
        settings.labels = {name: text for name, text in settings.labels.items() if text}


def role(study: StudyFolder, column: str, value: str) -> None:
    with study.changing() as settings:
        try:
            lists = reading.lists_of(study, settings)
        except SwirlError:
            lists = None
        if shown := reading.preview(study, settings, lists):
            reading.give_role(settings, shown, column, value)


def choose_reading(study: StudyFolder, outline: str) -> None:
    """By its outline, since another tab may have changed which readings there are."""
    with study.changing() as settings:
        try:
            reading.lists_of(study, settings)
        except SeveralReadingsError as error:
            for rival in [rival for rival, own in error.readings if f"{rival}{own}" == outline]:
                reading.choose_reading(settings, rival)


def reset_reading(study: StudyFolder) -> None:
    with study.changing() as settings:
        settings.options = {
            x: y for x, y in settings.options.items() if x not in {*ROLES, *READING}
        }


def take_in(study: StudyFolder, batch: str, role: str) -> None:
    for replaced in study.take_in(batch, role):
        _delete_unless_cited(study, replaced)
    if role == "norms":
        set_option(study, "norms", "")


def remove(study: StudyFolder, role: str, name: str) -> None:
    with study.changing() as settings:
        if was_there := name in settings.of(role):
            settings.files[role].remove(name)
    if was_there:
        _delete_unless_cited(study, name)
    if not study.settings().of("lists"):
        reset_reading(study)


def _delete_unless_cited(study: StudyFolder, name: str) -> None:
    """A copy stays if an earlier run's command needs it."""
    if not any(name in run.record["arguments"] for run in runs.runs_of(study)):
        study.delete(name)


def example(study: StudyFolder) -> None:
    from ...models.lists.demo import demo_study

    batch = secrets.token_hex(8)
    write_csv(demo_study().to_frame(), study.incoming(batch, "simulated_lists.csv"))
    take_in(study, batch, "lists")


def decide(
    study: StudyFolder, word: str, category: str = "", verdict: str = "", value: str = ""
) -> None:
    """`verdict` is 'accept' or 'reject'. Otherwise `value` is the word to count instead."""
    review = words.review_of(reading.lists_of(study, study.settings(), corrected=False))
    own, typed = review.word(word, category), review.lists.spelling.lower(value.strip())
    words.decide(
        study, review, own, {"accept": own.proposal, "reject": ""}.get(verdict, typed) or None
    )


def run(study: StudyFolder, step: str) -> str:
    if step not in jobs.JOBS:
        raise SwirlError("There is nothing to run here.")
    return f"results?run={runs.start(study, jobs.JOBS[step](study, study.settings())).number}"


def share(study: StudyFolder, run: str, fit: str) -> str:
    if not run.isdecimal() or fit not in runs.SavedRun(study, int(run)).files("fit.nc"):
        raise SwirlError("That run has no fit to make a copy from.")
    return f"results?run={runs.start(study, jobs.to_share(f'results/{run}/{fit}')).number}"


def cancel(study: StudyFolder, run: str) -> None:
    for one in runs.runs_of(study):
        if str(one.number) == run:
            one.cancel()


ACTIONS: dict[str, Callable[..., str | None]] = {
    action.__name__: action
    for action in (
        *(set_option, tick, label, role, choose_reading, reset_reading, take_in, remove),
        *(example, decide, run, share, cancel),
    )
}

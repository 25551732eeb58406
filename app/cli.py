"""The `swirlmc` command. Commands import what they need when they run, so --help is quick."""

import atexit
import gc
import logging
import signal
import sys
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version
from typing import Any

from cyclopts import App, Group

from ..models.backend import environment
from . import fitting, methods, norms, people, studies
from .choices import compare, design, fit, simulate
from .describe import describe
from .networks import networks
from .output import explained, warn, write_utf8
from .page import command as page

app = App(
    name="swirlmc",
    help="Bayesian models of what people list and choose. Start with 'swirlmc app'.",
    version=lambda: version("swirlmc"),
    help_format="plaintext",
    result_action="return_value",
    suppress_keyboard_interrupt=False,
)
EVERYDAY, PEOPLE, OTHER_DATA, PLANNING, MODELS = (
    Group.create_ordered(title)
    for title in (
        "Everyday",
        "One person against norms",
        "Judgements, phrases and collecting data",
        "Planning a study",
        "Working with the models",
    )
)
COMMANDS: dict[Group, dict[str, Any]] = {
    EVERYDAY: {
        "app": page.app,
        "demo": fitting.demo,
        "describe": describe,
        "analyze": fitting.analyze,
        "networks": networks,
        "report": fitting.report,
    },
    PEOPLE: {"score": norms.score, "norms": norms.norms},
    PLANNING: {"power": studies.power, "recover": studies.recover},
    MODELS: {
        "fit": fitting.fit,
        "compare": people.compare,
        "classify": people.classify,
        "methods": methods.of_lists,
        "validate": studies.validate,
    },
}
for group, commands in COMMANDS.items():
    for place, (name, command) in enumerate(commands.items()):
        app.command(command, name=name, group=group, sort_key=place)
choices = App(
    name="choices",
    help="Model labels, selections and rankings, or plan how to ask for them.",
    group=OTHER_DATA,
)
for command in (fit.fit, compare.compare, simulate.simulate, design.design):
    choices.command(command)
choices.command(methods.of_answers, name="methods")
app.command(choices)
# These two load only when they run, so their summaries are given here.
app.command(
    "swirlmc.app.volunteer:volunteer",
    name="volunteer",
    help="Classify documents by the phrases that people listed for each label.",
    group=OTHER_DATA,
)
app.command(
    "swirlmc.app.collect.command:app",
    name="collect",
    help="Serve a task to participants in the browser, and export the data.",
    group=OTHER_DATA,
)
app["--help"].group = app["--version"].group = Group.create_ordered("About")


class _Stopped(KeyboardInterrupt):
    def __init__(self, number: int) -> None:
        self.number = number


@contextmanager
def _stopping_tidily() -> Iterator[None]:
    """`kill` and a closed terminal end a run as Ctrl-C does, which removes its scratch files."""

    def stop(number: int, _: object) -> None:
        # A second signal is not kept waiting.
        signal.signal(number, signal.SIG_DFL)
        raise _Stopped(number)

    numbers = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
    # One that nohup ignores stays ignored. Only the main thread may handle signals.
    is_main = threading.current_thread() is threading.main_thread()
    numbers = [n for n in numbers if is_main and signal.getsignal(n) == signal.SIG_DFL]
    for number in numbers:
        signal.signal(number, stop)
    try:
        yield
    finally:
        for number in numbers:
            signal.signal(number, signal.SIG_DFL)


def main() -> int:
    write_utf8()
    logging.disable(logging.INFO)
    # The libraries make a million lasting objects. Searching them for garbage would cost seconds.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    try:
        environment.prepare()
        # No command needs a C compiler, and on a Mac that has none, looking for one offers to
        # install it.
        environment.add_pytensor_flag("cxx=")
        with warnings.catch_warnings(), _stopping_tidily():
            warnings.showwarning = lambda message, *_, **__: warn(message)
            status: int | None = app(sys.argv[1:])
    except KeyboardInterrupt as error:
        warn("no file was left half-written.", "Interrupted")
        return 128 + (error.number if isinstance(error, _Stopped) else signal.SIGINT)
    except BrokenPipeError:
        return 141
    except OSError as error:
        warn(explained(error), "Error")
        return 1
    except ValueError as error:
        from ..data import SwirlError

        if not isinstance(error, SwirlError):
            raise
        warn(error, "Error")
        return 1
    return status or 0

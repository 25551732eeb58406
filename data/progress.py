"""Telling a waiting person what is happening: on standard error, or through their own function."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Protocol

# In a log, a stage gets at most one line in so many seconds.
SECONDS_BETWEEN_LINES = 10
# Until this share is done, the pace so far says less than a forecast does.
SETTLED = 0.1


@dataclass(frozen=True)
class Progress:
    """What a `progress` function is given. `done` is a share of the stage, where that is known."""

    stage: str
    detail: str = ""
    done: float | None = None
    seconds_left: float | None = None

    @property
    def status(self) -> str:
        share = f" ({self.done:.0%})" if self.done and self.done >= 0.01 else ""
        left = f", about {duration(self.seconds_left)} left" if self.seconds_left else ""
        return self.detail + share + left

    def __str__(self) -> str:
        return f"{self.stage}: {self.status}" if self.status else self.stage


# True writes to standard error, and False says nothing.
type Listener = bool | Callable[[Progress], None]


class Update(Protocol):
    def __call__(self, detail: str, done: float | None = None) -> None: ...


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{max(5, 5 * round(seconds / 5))} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} hours"


@contextmanager
def stage(text: str, show: Listener = True, forecast: float | None = None) -> Iterator[Update]:
    """Announce a piece of work, of about `forecast` seconds. The block reports how far it is."""
    began = time.monotonic()
    with _listening(text, show) as listener:

        def update(detail: str, done: float | None = None) -> None:
            spent, left = time.monotonic() - began, None
            if forecast and forecast > spent and (done or 0) < SETTLED:
                left = forecast - spent
            elif done:
                left = spent * (1 / done - 1)
            listener(Progress(text, detail, done, left))

        yield update


@contextmanager
def _listening(text: str, show: Listener) -> Iterator[Callable[[Progress], None]]:
    if callable(show):
        show(Progress(text))
        yield show
    elif not show:
        yield lambda progress: None
    elif sys.stderr.isatty():
        from rich import progress as rich
        from rich.console import Console

        # Where no share done is known, the clock is all that shows the work going on.
        words = rich.TextColumn("{task.description}", markup=False)
        columns = rich.SpinnerColumn(), words, rich.TimeElapsedColumn()
        with rich.Progress(*columns, console=Console(stderr=True), transient=True) as line:
            task = line.add_task(text)
            yield lambda progress: line.update(task, description=str(progress))
    else:
        print(f"{text}...", file=sys.stderr, flush=True)
        shown, when = "", time.monotonic()

        def log(progress: Progress) -> None:
            nonlocal shown, when
            if progress.detail != shown and time.monotonic() > when + SECONDS_BETWEEN_LINES:
                shown, when = progress.detail, time.monotonic()
                print(f"  {progress.status}", file=sys.stderr, flush=True)

        yield log

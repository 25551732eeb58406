"""Telling a waiting person what is happening, on standard error."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def stage(text: str, show: bool = True) -> Iterator[Callable[[str], None]]:
    """Announce a piece of work. The block gets a function that reports how far it is."""
    if not show:
        yield lambda detail: None
    elif sys.stderr.isatty():
        from rich.console import Console
        from rich.progress import Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

        # Compiling has no share done to report, so the clock is all that shows it going on.
        words = TextColumn("{task.description}", markup=False)
        columns = SpinnerColumn(), words, TimeElapsedColumn()
        with Progress(*columns, console=Console(stderr=True), transient=True) as line:
            task = line.add_task(text)
            yield lambda detail: line.update(task, description=f"{text}: {detail}")
    else:
        print(f"{text}...", file=sys.stderr, flush=True)
        yield lambda detail: print(f"  {detail}", file=sys.stderr, flush=True)

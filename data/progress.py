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
        from rich.text import Text

        with Console(stderr=True).status(Text(text)) as status:
            yield lambda detail: status.update(Text(f"{text}: {detail}"))
    else:
        print(f"{text}...", file=sys.stderr, flush=True)
        yield lambda detail: print(f"  {detail}", file=sys.stderr, flush=True)

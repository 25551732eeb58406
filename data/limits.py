"""Sizes past which input is refused. Each is far above any real study."""

from .errors import SwirlError

FILE_BYTES = 200_000_000
UNPACKED_BYTES = 500_000_000
FILES = 20_000
CELLS = 50_000_000
RESPONSES = 5_000_000
ITEMS = 100_000
RESPONSE_CHARACTERS = 500
RELATED_ITEMS = 3000
OWN_TERM_CELLS = 4_000_000
ANSWERS = 1_000_000
SET_SIZE = 1000
VECTOR_LENGTH = 4096
DOCUMENTS = 1_000_000
LABELS = 100


def check(source: str, amount: int, limit: int, what: str) -> None:
    if amount > limit:
        raise SwirlError(
            f"{source} has {amount:,} {what}, and the limit is {limit:,}. "
            "Check that this is the right file, or split it."
        )

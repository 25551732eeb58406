"""Bytes to text, for every reader."""

import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

import charset_normalizer

from .errors import SwirlError, SwirlWarning, some

# The encodings that are guessed. With more candidates, short files in these are misread.
ENCODINGS = ["utf_8", "cp1252", "cp1251", "cp1253", "utf_16", "utf_16_le", "utf_16_be", "utf_32"]
_READER: ContextVar[tuple[list[str], str | None] | None] = ContextVar("reader", default=None)


@contextmanager
def doubts_in(messages: list[str], encoding: str | None = None) -> Iterator[None]:
    """For a reader with a log: doubts about any file's encoding go to its `messages`, and are not
    raised as warnings. The `encoding` of its main file also serves others that are not Unicode."""
    token = _READER.set((messages, encoding))
    try:
        yield
    finally:
        _READER.reset(token)


def decoded(name: str, content: bytes, encoding: str | None) -> tuple[str, str | None]:
    """The text, and its encoding if that was a guess."""
    messages, usual = _READER.get() or (None, None)
    is_guess = False
    if encoding is None:
        matches = charset_normalizer.from_bytes(content, cp_isolation=ENCODINGS, threshold=100)
        # Valid UTF-8 is certain, whatever the library prefers.
        found = min(matches, key=lambda m: m.encoding != "utf_8" or b"\0" in content, default=None)
        encoding = found.encoding if found else "utf_8"
        if found and encoding != "utf_8" and not found.bom:
            encoding, is_guess = usual or encoding, usual is None
    try:
        text = content.decode(encoding).removeprefix("\ufeff")
    except (UnicodeError, LookupError) as error:
        raise SwirlError(
            f"{name} cannot be read as {encoding} text ({error}). "
            "Save it as UTF-8 (in Excel, 'CSV UTF-8'), or name its encoding with --encoding."
        ) from error
    if "\0" in text:
        raise SwirlError(f"{name} is not text or a workbook. Save it as CSV, xlsx or plain text.")
    if is_guess and not text.isascii():
        words = (w[:30] for w in re.findall(r'[^\s,;|"]+', text[:1_000_000]) if not w.isascii())
        doubt = (
            f"{name} does not say its encoding. Read as {encoding}, it has the words: "
            f"{some(dict.fromkeys(words), 4)}. If those look wrong, name the encoding, as in "
            "--encoding cp1250, or save the file as 'CSV UTF-8'."
        )
        if messages is None:
            warnings.warn(doubt, SwirlWarning, stacklevel=2)
        elif doubt not in messages[-10:]:
            messages.append(doubt)
        return text, encoding
    return text, None

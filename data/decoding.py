"""Bytes to text, for every reader."""

import charset_normalizer

from .errors import SwirlError

# What spreadsheets save. A longer menu makes the detector misread short files.
NARROW = ["utf_8", "cp1252", "cp1251", "cp1253"]
WIDE = ["utf_16", "utf_16_le", "utf_16_be", "utf_32"]


def decoded(name: str, content: bytes, encoding: str | None) -> tuple[str, str | None]:
    """The text, and its encoding if that was a guess."""
    guessed = None
    if encoding is None:
        is_wide = b"\0" in content or content.startswith((b"\xff\xfe", b"\xfe\xff"))
        menu = WIDE + NARROW if is_wide else NARROW
        matches = charset_normalizer.from_bytes(content, cp_isolation=menu, threshold=1)
        # Other text is almost never valid UTF-8 by chance, whatever the detector prefers.
        match = min(matches, key=lambda m: m.encoding != "utf_8" or is_wide, default=None)
        encoding = match.encoding if match else "utf_8"
        guessed = None if encoding.startswith(("utf", "ascii")) else encoding
    try:
        text = content.decode(encoding).removeprefix("\ufeff")
    except (UnicodeError, LookupError) as error:
        raise SwirlError(
            f"{name} cannot be read as {encoding} text ({error}). "
            "Save it as UTF-8 (in Excel, 'CSV UTF-8'), or name its encoding with --encoding."
        ) from error
    if "\0" in text:
        raise SwirlError(f"{name} is not text or a workbook. Save it as CSV, xlsx or plain text.")
    return text, guessed

"""Bytes to text, for every reader."""

import re

import chardet

from .errors import SwirlError, some

UNICODE = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
# What Windows saves text in, by language. With more candidates, short files in these are misread.
CODE_PAGES = [f"cp125{k}" for k in range(7)] + ["cp932", "gb18030", "cp949", "big5"]
# chardet judges words by the spaces around them, and takes control codes for binary data.
AS_SPACES = bytes.maketrans(bytes(range(10, 32)), b" " * 22)


def decoded(
    name: str, content: bytes, encoding: str | None, usual: str | None = None
) -> tuple[str, list[str]]:
    """The text, and a warning if its encoding was a guess.

    `usual` is the encoding of the study's main file, which serves for others that are not Unicode.
    """
    is_named = bool(encoding or usual)
    try:
        encoding = (
            encoding
            or chardet.detect(
                content.translate(AS_SPACES),
                max_bytes=len(content) + 1,
                compat_names=False,
                include_encodings=UNICODE + ([usual] if usual else CODE_PAGES),
                no_match_encoding=usual or "cp1252",
            )["encoding"]
        )
        text = content.decode(encoding).removeprefix("\ufeff") if encoding else "\0"
    except (ValueError, LookupError) as error:
        raise SwirlError(
            f"{name} cannot be read as {encoding or usual} text ({error}). "
            "Save it as UTF-8 (in Excel, 'CSV UTF-8'), or name its encoding with --encoding."
        ) from error
    if "\0" in text:
        raise SwirlError(f"{name} is not text or a workbook. Save it as CSV, xlsx or plain text.")
    if is_named or text.isascii() or str(encoding).startswith("utf"):
        return text, []
    words = (w[:30] for w in re.findall(r'[^\s,;|"]+', text[:1_000_000]) if not w.isascii())
    return text, [
        f"{name} does not say its encoding. Read as {encoding}, it has the words: "
        f"{some(dict.fromkeys(words), 4)}. If those look wrong, name the encoding, as in "
        "--encoding cp1250, or save the file as 'CSV UTF-8'."
    ]

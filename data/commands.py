"""A command as a report repeats it."""

import os
import re

WORD = re.compile(r"""(?:'[^']*'|"[^"]*"|\S)+""")


def without_folders(command: str) -> str:
    """With each file by its name alone, since a folder's may be a person's or a clinic's."""
    previous = ""

    def shortened(found: re.Match[str]) -> str:
        nonlocal previous
        parts = re.fullmatch(r"""(['"]?)(--[\w-]+=)?(.*?)(['"]?)""", found[0], re.DOTALL)
        assert parts
        opening, flag, value, closing = parts.groups("")
        # 40/21 and 28/11/2024 are no paths.
        is_path = "--out" in (previous, flag[:-1]) or os.path.exists(value)  # noqa: PTH110
        is_path = is_path or bool(re.search(r"^([/\\~.]|\w:\\)|\.[A-Za-z]\w*$", value))
        previous = found[0]
        name = re.split(r"[/\\]", value.rstrip("/\\"))[-1] if is_path else value
        return f"{opening}{flag}{name}{closing}"

    return WORD.sub(shortened, command)

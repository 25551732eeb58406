import re
import shlex

import pytest

from swirlmc.data import SwirlError, read_lists


def keywords(line):
    words, found = shlex.split(line), {}
    while words:
        name = words.pop(0)[2:].replace("-", "_")
        if name in ("header", "no_header"):
            found["header"] = name == "header"
        else:
            value = words.pop(0)
            found[name] = dict([value.split("=", 1)]) if name == "where" else value
    return found


@pytest.fixture(scope="session")
def readings():
    """The lists in a file; or if it is refused, those from each line of options that is offered."""

    def read(source, *groups, **options):
        try:
            yield read_lists(source, *groups, **options)
        except SwirlError as error:
            if not (lines := re.findall(r"^  (--.*)", error.for_commands, re.MULTILINE)):
                raise
            yield from (read_lists(source, *groups, **options | keywords(x)) for x in lines)

    return read

"""What files' names say of their lists: whose they are, and of which category, visit or group."""

import re
from collections.abc import Sequence
from pathlib import Path

from ..errors import SwirlError
from .rivals import Rival


def labels(files: Sequence[str], role: str) -> list[str]:
    """What tells the files apart: 'study_animals.csv' beside 'study_foods.csv' is 'animals'."""
    stems = [str(Path(file).with_suffix("")) for file in files]
    if role == "subject" or len(stems) == 1:
        return stems
    parts = [re.split(r"[\s_./\\]+|(?<=\w)-(?=[^\W_])", stem) for stem in stems]
    for end in (0, -1):
        while min(map(len, parts)) > 1 and len({own[end] for own in parts}) == 1:
            for own in parts:
                own.pop(end)
    found = [" ".join(own).strip() for own in parts]
    return found if all(found) and len(set(found)) == len(set(stems)) else stems


def fields(pattern: str, path: Path) -> dict[str, str]:
    """`*` is any text, and `/` reaches into folders. Other parts of a BIDS name are skipped."""
    parts = re.split(r"\{(\w+)\}", pattern.removesuffix(path.suffix))
    names = [name.lower() for name in parts[1::2]]
    if not names or len(set(names)) < len(names):
        raise SwirlError('--names takes a pattern with each role once, as "{subject}_{category}".')
    literal = [re.escape(part).replace(r"\*", "[^/]*") for part in parts[::2]]
    name = "/".join(path.absolute().with_suffix("").parts[-1 - pattern.count("/") :])
    if all(re.search(r"[^\W_]-$", part) for part in parts[:-1:2]):
        between = (part.replace("_", "_(?:[^_/]+_)*") for part in literal)
        tried = [f"(?:[^_/]+_)*{'([^_/]+)'.join(between)}(?:_[^/]+)?"]
    else:
        tried = [field.join(literal) for field in ("([^/]+?)", "([^/]+)")]
    found = {match and match.groups() for match in (re.fullmatch(x, name, re.I) for x in tried)}
    if len(found) > 1 or not (values := found.pop()):
        problem = "fits --names in several ways" if len(found) > 1 else "does not fit --names"
        raise SwirlError(
            f'{path.name} {problem} "{pattern}". Mend the pattern, or rename or move that file.'
        )
    return dict(zip(names, values, strict=True))


def patterns(files: Sequence[str]) -> list[Rival]:
    """If the names differ in two of their parts, the roles that those may have."""
    parts = [re.split("([_/ ])", Path(file).with_suffix("").as_posix()) for file in files]
    if len(set(map(len, parts))) > 1:
        return []
    columns = list(zip(*parts, strict=True))
    varying = [k for k, own in enumerate(columns) if len(set(own)) > 1]
    if len(varying) != 2 or any(len(set(columns[k])) == len(files) for k in varying):
        return []
    # Ids have digits, and there are more of them.
    order = {k: (any(map(str.isdigit, "".join(columns[k]))), len(set(columns[k]))) for k in varying}
    person = max(varying, key=order.__getitem__)

    def part(k: int, other: str) -> str:
        key = re.match(r"[a-zA-Z]+-|", parts[0][k])[0]  # type: ignore[index]
        key *= all(own.startswith(key) for own in columns[k])
        return f"{key}{{{'subject' if k == person else other}}}" if k in varying else parts[0][k]

    places = range(len(columns))
    return [{"names": "".join(part(k, role) for k in places)} for role in ("category", "visit")]

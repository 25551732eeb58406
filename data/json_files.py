"""JSON as a table, with a row for each record, however deeply an experiment's server nested it."""

import json
from collections.abc import Iterator
from typing import Any

import pandas as pd

from .errors import SwirlError
from .grid import Table, from_frame


def parsed(name: str, text: str) -> Any:
    """One value, or one on each line. None if the text is not JSON."""
    start = "".join(text[:200].split())
    if not start.startswith(('{"', '[{"', '[[{"')):
        return None
    values, at, text = [], 0, text.strip()
    try:
        while at < len(text):
            value, end = json.JSONDecoder().raw_decode(text, at)
            values.append(value)
            at = json.decoder.WHITESPACE.match(text, end).end()  # type: ignore[attr-defined]
    except (ValueError, RecursionError) as error:
        raise SwirlError(f"{name} is damaged JSON ({error}). Export it again.") from error
    return values[0] if len(values) == 1 else values


def records(name: str, value: Any) -> Table:
    """`run` tells apart the lists of records, since jsPsych saves one for each person."""
    runs = list(_runs(value, {}))
    rows = [
        {
            key: json.dumps(x, ensure_ascii=False) if isinstance(x, dict | list) else x
            for key, x in row.items()
        }
        | ({"run_id": row.get("run_id", number)} if runs[1:] else {})
        for number, run in enumerate(runs, 1)
        for row in run
    ]
    return from_frame(name, pd.DataFrame(rows, dtype=object), "JSON")


def _runs(value: Any, above: dict[str, Any]) -> Iterator[list[dict[str, Any]]]:
    """Each record also gets the plain values of whatever holds it."""
    if isinstance(value, list):
        if own := [above | x for x in value if isinstance(x, dict) and not _parts(x)]:
            yield own
        for part in value:
            if isinstance(part, list) or (isinstance(part, dict) and _parts(part)):
                yield from _runs(part, above)
    elif parts := _parts(value):
        for key in parts:
            yield from _runs(value[key], above | {k: x for k, x in value.items() if k not in parts})
    elif all(isinstance(x, dict) for x in value.values()):
        yield [above | {"key": key} | x for key, x in value.items()]
    elif all(isinstance(x, list) for x in value.values()):
        yield [{"id": key, "responses": x} for key, x in value.items()]
    else:
        yield [above | value]


def _parts(record: dict[str, Any]) -> list[str]:
    """The keys under which more records lie. A trial of jsPsych's is one row, whatever it holds."""

    def nests(x: Any) -> bool:
        if isinstance(x, dict):
            return "trial_type" in x or bool(_parts(x))
        return isinstance(x, list) and any(isinstance(y, dict) or nests(y) for y in x)

    return [] if "trial_type" in record else [key for key, x in record.items() if nests(x)]

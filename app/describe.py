"""The `describe` command. It imports no PyMC, so it answers at once."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .options import (
    Json,
    Language,
    ListFiles,
    ListOptions,
)
from .output import Overwrite, destination, print_json, print_table, say

if TYPE_CHECKING:
    from ..data import Lists

# Past these numbers, categories get a row each and then only a count, and a list is cut short.
CATEGORIES_IN_FULL, CATEGORIES_LISTED, WORDS_SHOWN = 3, 15, 60


def describe(
    lists: ListFiles,
    /,
    *,
    out: Path | None = None,
    suggest: Path | None = None,
    overwrite: Overwrite = False,
    language: Language = None,
    as_json: Json = False,
    options: ListOptions | None = None,
) -> None:
    """Show what was read from a file, and the classic scores.

    Parameters
    ----------
    out
        A folder for CSV tables of the scores, the cleaned lists and every change.
    suggest
        A new file for suggested corrections, to edit and pass back with --corrections.
    """
    from ..analysis.lists.scores import score_tables
    from ..analysis.reports.lists.review import review_sentence
    from ..data import suggest_corrections
    from ..data.files import records, write_csv, write_tables

    output = destination(out, "describe", overwrite)
    suggestions = destination(suggest, "describe --suggest")
    options = options or ListOptions()
    data = options.read(lists, language)
    is_brief = len(data.categories) > CATEGORIES_IN_FULL
    needs_scores = bool(as_json or output or not is_brief)
    tables = score_tables(data, options.selection.within) if needs_scores else {}
    review = suggest_corrections(data)
    if output:
        with output.writing() as scratch:
            write_tables({**tables, "cleaned_lists": data.to_frame()}, scratch)
    if suggestions:
        with suggestions.writing() as scratch:
            write_csv(review, scratch / suggestions.file)

    if as_json:
        people = data.table.query("group != ''").groupby("group")["subject"].nunique()
        print_json(
            data.counts()
            | asdict(data.log)
            | {"groups": people.to_dict(), "categories": data.categories}
            | {name: records(tables[name]) for name in ("scores", "group_scores", "letter_totals")}
            | {name: records(tables[name]) for name in ("level_scores", "curves")}
            | {"to_review": records(review)}
        )
        return
    _print_reading(data)
    if len(review):
        hint = "" if suggest else " For a table of them to edit, give --suggest FILE."
        say(f"{review_sentence(review, 10)}{hint}")
    if is_brief:
        _print_categories(data)
    else:
        _print_scores(tables)
    if out is not None:
        say(f"\nWrote the tables to {out}")
    if suggest is not None:
        say(f"\nWrote suggestions to {suggest}. Edit it, then pass it back with --corrections.")


def _print_reading(data: "Lists") -> None:
    from ..data.errors import counted

    log = data.log
    counts = ", ".join(counted(n, name.removesuffix("s")) for name, n in data.counts().items())
    say(f"{log.source}{' (simulated data)' if log.simulated else ''}: {counts}")
    say(f"Layout: {log.layout}")
    say(f"Columns: {'; '.join(f'{role} = {name}' for role, name in log.columns.items())}")
    longest = int(data.lengths.argmax())
    say(f"First{'' if longest else ' and longest'} list, {_as_understood(data, 0)}")
    if longest:
        say(f"Longest list, {_as_understood(data, longest)}")
    for note in log.notes:
        say(note)
    for step in log.cleaning:
        responses = counted(step.responses, "response")
        say(f"{step.name}: {responses}; repeats {step.repeats_before} -> {step.repeats_after}")


def _as_understood(data: "Lists", index: int) -> str:
    """Bars part the responses, since a comma may be inside one that was misread."""
    from ..data.errors import counted, some

    row, own = data.table.iloc[index], data.list_index == index
    words = [data.items[code] for code in data.codes[own]]
    if data.times is not None:
        words = [
            f"{x} {t:.1f}s".removesuffix(" nans")
            for x, t in zip(words, data.times[own], strict=True)
        ]
    roles = {"subject": "person", "group": "group", "category": "category", "trial": "list"}
    about = [f"{word} {row[role]}" for role, word in roles.items() if row[role]]
    length = counted(len(words), "response")
    return f"of {', '.join(about)} ({length}): {some(words, WORDS_SHOWN, ' | ')}"


def _print_categories(data: "Lists") -> None:
    table = data.table.assign(length=data.lengths, repeats=data.repeats).groupby(
        "category", sort=False
    )
    rows = table.agg(n=("list", "size"), words=("length", "mean"), repeats=("repeats", "mean"))
    rows = rows.sort_values("n", ascending=False, kind="stable").head(CATEGORIES_LISTED)
    say(f"\nMeans over lists, for {len(rows)} of the {len(data.categories):,} categories")
    print_table(
        ["", "Lists", "Responses", "Perseverations"],
        [
            [name, n, f"{words:.2f}", f"{repeats:.2f}"]
            for name, n, words, repeats in rows.itertuples()
        ],
    )
    say("For the classic scores, give --category NAME, or --out FOLDER for them all.")


def _print_scores(tables: Any) -> None:
    from ..analysis.reports.lists.scores import curve_grid, finest, salience_grid, score_grid
    from ..analysis.reports.names import category_name

    for category, scores in finest(tables, "scores").groupby("category", sort=False):
        task = f" for {category_name(str(category))}" if category else ""
        say(f"\nClassic scores{task}: mean (SD) over lists")
        grid = score_grid(scores)
        print_table(grid.head, grid.rows)
        salience = tables["salience"]
        for group, words in salience_grid(salience[salience["category"] == category]).rows:
            say(f"Most salient (Smith's S), {group}: {words}")
    if curves := curve_grid(tables["curves"]):
        say("\nDistinct words by time t, as A (1 - exp(-r t)), with 95% intervals")
        print_table(curves.head, curves.rows)
    if not (totals := tables["letter_totals"]).empty:
        say("\nTotals over letters: mean (SD) over sittings")
        grid = score_grid(finest(tables, "letter_totals"))
        print_table(grid.head, grid.rows)
        if totals["letters"].str.len().nunique() > 1:
            say("Some people did fewer letters than others: see letter_totals.csv under --out.")

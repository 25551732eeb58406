"""`choices design`: balanced sets of items for a study."""

from pathlib import Path

from ... import analysis
from ..options import Json, Seed, given
from ..output import Overwrite, destination, print_json, print_table, say, warn
from .options import FileForm


def design(
    items: Path,
    /,
    *,
    set_size: int = 4,
    people: int = 1,
    questions: int | None = None,
    column: str = "",
    header: bool | None = None,
    out: Path | None = None,
    seed: Seed = 1,
    overwrite: Overwrite = False,
    as_json: Json = False,
    form: FileForm | None = None,
) -> None:
    """Make balanced sets of items for a best–worst or ranking study.

    Parameters
    ----------
    items
        A file with one item to a row, or a table with a column named word.
    set_size
        Items in each question.
    people
        How many people, or versions of the questionnaire, get sets of their own.
    questions
        For each person (by default, enough to show every item three times).
    column
        The column of items, by name or number from 1; or several, as A,B.
    header
        Whether the file's first row is a heading, where that is not clear.
    out
        A folder for design.csv, qualtrics.csv and balance.csv.
    """
    from ...data.choices.stimuli import read_stimuli
    from ...data.errors import some
    from ...data.files import records, write_tables
    from ...data.log import ReadingMessages
    from ...data.tables import FORMULA_START
    from ...data.text import split_names

    messages = ReadingMessages()
    words = read_stimuli(items, messages, column=split_names(column), header=header, **given(form))
    for note in messages.notes:
        warn(note, "Note")
    if out and (guarded := [word for word in words if word.startswith(FORMULA_START)]):
        messages.warnings.append(
            f"In the files, an apostrophe goes before {some(guarded)}, so that no spreadsheet runs "
            "it. swirlmc removes that again. In any other program, remove it before people see it."
        )
    for warning in messages.warnings:
        warn(warning)
    output = destination(out, "choices design", overwrite)
    made = analysis.design_sets(
        words, people=people, questions=questions, set_size=set_size, seed=seed
    )
    table, balance = made.table(), made.balance()
    if output:
        with output.writing() as scratch:
            write_tables(
                {"design": table, "qualtrics": made.by_person(), "balance": balance}, scratch
            )
    if as_json:
        counts = {"items": len(words), "people": people, "questions": made.sets.shape[1]}
        about = {"set_size": set_size, "seed": seed, "warnings": messages.warnings}
        print_json(counts | about | {"balance": records(balance), "design": records(table)})
        return
    if not output:
        print_table(list(table), table.head(20).to_numpy())
    say(f"{len(table):,} sets of {set_size}, with {made.sets.shape[1]:,} for each person.")
    print_table(["Showings of each", "In each", "Fewest", "Most"], balance.to_numpy())
    say(f"Wrote {out / 'design.csv'}" if out else "For all the sets, give --out DIR.")

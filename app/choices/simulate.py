"""`choices simulate`: learning curves, with a simulated annotator."""

from itertools import product
from pathlib import Path
from typing import Literal

from ... import analysis
from ..options import Flag, Json, ReportFolder, Scheduler, Seed, Workers, given
from ..output import Overwrite, destination, finish, warn
from .options import Centred, Dimension, FileForm


def simulate(
    lexicon: Path | None = None,
    /,
    *,
    question: str = "select",
    pick: str = "active",
    set_size: str | None = None,
    budget: int = 200,
    runs: int = 20,
    target: float = 0.8,
    vectors: str | None = None,
    neutral: float = 0.0,
    sd: float | None = None,
    all_entries: Flag = False,
    update: Literal["moments", "bound"] | None = None,
    centred: Centred = True,
    out: ReportFolder = None,
    seed: Seed = 1,
    workers: Workers = None,
    scheduler: Scheduler = None,
    overwrite: Overwrite = False,
    as_json: Json = False,
    dimension: Dimension | None = None,
    form: FileForm | None = None,
) -> None:
    """Draw learning curves, with a simulated annotator who answers from real ratings.

    Parameters
    ----------
    lexicon
        A table of word, mean and SD. By default, VADER's.
    question
        label, select (a pick and its label), rank, or auto for whichever kind and size tells most
        for each second. Several, as A,B, are compared.
    pick
        active or random, or both as A,B.
    set_size
        Words in a selection or ranking (4), or with auto the most (8). Several,
        as 2,4,8, are compared.
    budget
        Questions in each run.
    runs
        Runs, each with its own held-out words.
    target
        The accuracy whose cost is reported.
    vectors
        minilm (the default, with the vectors extra), spelling, or a file of vectors.
    neutral
        The midpoint of the rating scale.
    sd
        One SD for every word, for a lexicon such as NRC-VAD that has none.
    all_entries
        Keep entries that are not all letters, such as phrases and emoticons.
    update
        How the learner takes in an answer: by matching moments (the default), or by the
        published closed-form bounds, whose intervals are too narrow.
    centred
        The bound for selections: centred, or as published.
    """
    from ...data import SwirlError, read_ratings
    from ...data.text import split_names

    ratings = read_ratings(lexicon, neutral=neutral, sd=sd, all_entries=all_entries, **given(form))
    kinds, picks, sizes = (split_names(text.lower()) for text in (question, pick, set_size or ""))
    if not (kinds and picks and all(size.isdecimal() for size in sizes)):
        raise SwirlError(
            "--question and --pick take names, and --set-size whole numbers, as 2,4,8."
        )
    counts: list[int | None] = [int(size) for size in sizes]
    ways = dict.fromkeys(
        (kind, one, 1 if kind == "label" else size)
        for kind, size, one in product(kinds, counts or [None], picks)
    )
    shared = {"centred": centred, "update": update} | given(dimension)
    output = destination(out, "choices simulate", overwrite)
    simulation = analysis.learning_curves(
        ratings,
        vectors or "minilm",
        [{"question": k, "pick": p, "set_size": n} | shared for k, p, n in ways],
        budget=budget,
        runs=runs,
        target=target,
        seed=seed,
        workers=workers,
        scheduler=scheduler,
    )
    for note in simulation.ratings.notes:
        warn(note, "Note")
    finish(simulation, output, as_json, ["summary"])

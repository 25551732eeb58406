"""Options that the `choices` commands share. Their docstrings are the text of --help."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from cyclopts import Group, Parameter

from ..options import (
    Flag,
    Priors,
    Repeated,
    Sampling,
    given,
    pairs,
)
from ..output import warn

if TYPE_CHECKING:
    from ...data import Answers
    from ...models import ResponseModel

AnswerFiles = Annotated[
    list[Path],
    Parameter(help="Files or a folder, with a row for each question, alternative or person."),
]
ItemEffects = Annotated[
    bool | None,
    Parameter(
        help="Whether items have a utility of their own (by default, only those with no vectors)."
    ),
]
Centred = Annotated[bool, Parameter(negative="--published-bound")]
Method = Literal["map", "laplace", "advi", "nuts", "closed-form", "ep"]


@Parameter(name="*", group=Group.create_ordered("The dimension"))
@dataclass(kw_only=True)
class Dimension:
    poles: str | None = None
    """Its two ends in your own words, the high (best) one first, as "concrete,abstract"."""
    positive_words: str = ""
    """A few examples of the high end, as A,B,C. Their weight is learned. They need vectors."""
    negative_words: str = ""
    """A few examples of the low end."""


@Parameter(name="*", group=Group.create_ordered("Describing the items"))
@dataclass(kw_only=True)
class ItemFeatures:
    vectors: str | None = None
    """minilm, spelling, a table of vectors, or a GloVe or word2vec text file."""
    attributes: str = ""
    """Columns that describe each alternative, as A,B."""
    item_attributes: Path | None = None
    """A table with a row of numeric attributes for each item, in place of vectors."""


@Parameter(name="*", group=Group.create_ordered("Reading the answers"))
@dataclass(kw_only=True)
class AnswerReading:
    drop_bad_rows: Flag = False
    """Drop impossible answers, and say how many, in place of stopping."""
    exclude: str = ""
    """Drop the questions that show these items, such as a placeholder, as A,B."""
    item_column: str | None = None
    """The column of items, by name or number from 1; or a set's columns, as A,B,C. Here and
    below, none turns off a column that was matched by its name."""
    question_column: str | None = None
    """The column that says which rows make one question."""
    annotator_column: str | None = None
    """The column of annotators' ids."""
    chosen_column: str | None = None
    """The column that marks or names the chosen item."""
    label_column: str | None = None
    """The column of labels."""
    best_column: str | None = None
    """The column that marks or names the best item."""
    worst_column: str | None = None
    """The column that marks or names the worst item."""
    rank_column: str | None = None
    """The column of ranks; or a ranking's columns, most positive first, as A,B,C."""
    direction_column: str | None = None
    """The column that says whether the most positive or the most negative item was asked for."""
    positives_column: str | None = None
    """The column that says how many ranked items lie above neutral."""
    best_code: str | None = None
    """Which of a survey's two codes means best, such as 2."""
    where: Repeated = ()
    """Use only the rows with this value, as block=main or site=A,B. May be repeated."""
    groups: Annotated[list[Path] | None, Parameter(negative=())] = None
    """A table of annotators: id, group and any covariates. May be repeated."""
    group_column: str | None = None
    """The column of the annotators' groups, in the answers or the --groups table."""
    groups_sheet: str | None = None
    """The sheet of the --groups workbook."""
    missing: Annotated[str | None, Parameter(allow_leading_hyphen=True)] = None
    """Codes that mean 'no value' in the annotators' columns, as NA or age=999."""


@Parameter(name="*", group=Group.create_ordered("How people answer"))
@dataclass(kw_only=True)
class Answering:
    annotators: Flag = False
    """Give each annotator their own sensitivity and threshold, and their own value of each of the
    next three terms. This also finds careless annotators."""
    worst_scale: Flag = False
    """Let picks of the worst be more or less consistent than picks of the best."""
    position_bias: Flag = False
    """Let people favour a place on the screen. Items must be listed as they were shown."""
    lapses: Flag = False
    """Let some answers be given at random."""
    covariates: str = ""
    """Columns of numbers or categories that predict the annotators' parameters, as A,B."""
    formula: str = ""
    """Covariates with their interactions, as "group * score + age"."""
    categorical: str = ""
    """Covariates whose numbers are only labels, as A,B."""
    tastes: bool | None = None
    """Let each annotator depart in their own way on each item (by default, only with groups whose
    people mostly see an item more than once)."""


@Parameter(name="*", group=Group.create_ordered("The file (found automatically by default)"))
@dataclass(kw_only=True)
class FileForm:
    sheet: str | None = None
    """The workbook's sheet: its name, or its number from 1."""
    separator: str | None = None
    """One character, or comma, semicolon, tab, bar or space."""
    encoding: str | None = None
    """The text encoding, such as cp1250."""


@Parameter(name="*")
@dataclass(kw_only=True)
class AnswerOptions:
    """Those of every command that fits a model to answers."""

    features: ItemFeatures | None = None
    reading: AnswerReading | None = None
    form: FileForm | None = None
    sampling: Sampling = field(default_factory=Sampling)

    def read(self, paths: list[Path], **more: Any) -> "Answers":
        """Read the answers, and show the reader's warnings."""
        from ...data import read_answers

        stated = given(self.features) | given(self.reading) | given(self.form)
        stated["where"] = pairs(stated.get("where", ()), "--where")
        data = read_answers(paths, **stated, **more)
        for message in data.log.warnings:
            warn(message)
        return data


def response_model(
    data: "Answers", item_effects: bool | None, prior: Priors, answering: Answering | None
) -> tuple["ResponseModel", "Answers"]:
    """The model that the options describe, and the answers that it can use."""
    from ...data import SwirlError
    from ...data.choices.layouts import UNKNOWN_ORDER

    if answering and answering.position_bias and UNKNOWN_ORDER in data.log.notes:
        raise SwirlError(f"--position-bias cannot be estimated. {UNKNOWN_ORDER}")
    from ...models import ResponseModel

    model = ResponseModel(
        item_effects=item_effects,
        by_group=len(data.groups) > 1,
        priors=pairs(prior, "--prior"),
        **given(answering),
    )
    known, data = len(data.log.warnings), model.prepare(data)
    for message in data.log.warnings[known:]:
        warn(message)
    return model, data

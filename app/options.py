"""Options that several commands share. Their docstrings are the text of --help."""

from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from cyclopts import Group, Parameter

from .output import warn

if TYPE_CHECKING:
    from ..data import Lists
    from ..models import Swirl

Flag = Annotated[bool, Parameter(negative=())]
Repeated = Annotated[tuple[str, ...], Parameter(negative=(), show_default=False)]
ListFiles = Annotated[
    list[Path],
    Parameter(
        help="The fluency lists, in files or a folder: tables, experiments' exports or transcripts."
    ),
]
ReportFolder = Annotated[
    Path | None, Parameter(help="A folder for report.html, results.json, tables/ and figures/.")
]
ReferenceGroup = Annotated[
    str | None,
    Parameter(
        help="The group to compare the others with (default: the controls, or else the largest)."
    ),
]
Seed = Annotated[int, Parameter(help="The same seed gives the same result.")]
Json = Annotated[
    bool, Parameter(name="--json", negative=(), help="Print one JSON object on standard output.")
]
Language = Annotated[
    str | None,
    Parameter(help="The lists' language, as de: for plurals, fillers and any cues (default: en)."),
]
Label = Literal["category", "visit", "group", "subject"]
Model = Literal["independent", "swirl", "hierarchical", "personal", "runs", "network", "foraging"]
Priors = Annotated[
    Repeated, Parameter(help='Override a prior, as "sigma=HalfNormal(1)". May be repeated.')
]
Scheduler = Annotated[
    str | None,
    Parameter(help="The address of a Dask cluster to run on. Whatever is fitted is sent to it."),
]
Workers = Annotated[
    int | None,
    Parameter(help="Processes to use (as many as there are cores). Results do not change."),
]


@Parameter(name="*", group=Group("Choosing lists", sort_key=1))
@dataclass(kw_only=True)
class Selection:
    groups: Annotated[list[Path] | None, Parameter(negative=())] = None
    """A table of people: id, group and any covariates. May be repeated."""
    where: Repeated = ()
    """Use only the rows with this value, as phase=recall or site=A,B. May be repeated."""
    only_group: str | None = None
    """Use only this group."""
    category: str | None = None
    """Use only this category."""
    within: str | None = None
    """The column of visits or conditions that vary within a person."""
    order: str = ""
    """The visits, first to last, as "6 months,1 year" (default: by their names, or the file)."""
    keep_incomplete: Flag = False
    """Keep lists that the file marks as not complete."""
    first_seconds: float | None = None
    """Use only the responses of the first N seconds."""


@Parameter(name="*", group=Group("Reading the file (found automatically by default)", sort_key=5))
@dataclass(kw_only=True)
class Reading:
    subject_column: str | None = None
    """The column of ids, by name or number from 1, or two as site,id. Any column may be 'none'."""
    item_column: str | None = None
    """The column of responses, or several side by side, as A,B or 3-40."""
    group_column: str | None = None
    """The column of groups, in the lists or the --groups table."""
    category_column: str | None = None
    """The column of categories or letters."""
    position_column: str | None = None
    """The column that gives each response's place in its list."""
    list_column: str = ""
    """Columns that tell one person's lists apart, as A,B."""
    time_column: str | None = None
    """The column of response times."""
    switch_column: str | None = None
    """The column of switches that participants or raters marked, as 1 and 0."""
    time_kind: Literal["onset", "interval"] | None = None
    """Whether times run from the start of the list or from the previous response."""
    time_unit: Literal["s", "ms"] | None = None
    """The unit of the times."""
    layout: Literal["long", "row-per-person", "column-per-person", "list-in-cell"] | None = None
    """How the lists are laid out."""
    split_at: str | None = None
    """What separates the words in a cell, besides commas and semicolons: space, or a mark."""
    files_are: Label | None = None
    """What each file's name stands for."""
    sheets_are: Label | None = None
    """Read every sheet, and say what each sheet's name stands for. --sheet A,B takes only those."""
    names: str | None = None
    """Roles that the files' names give, as "{subject}_{category}"."""
    header: bool | None = None
    """Whether the first row names the columns."""
    sheet: str | None = None
    """The workbook's sheet: its name, or its number from 1. Or a transcript's tier or R's table."""
    groups_sheet: str | None = None
    """The sheet of the --groups workbook."""
    separator: str | None = None
    """One character, or comma, semicolon, tab, bar or space."""
    encoding: str | None = None
    """The text encoding, such as cp1250."""
    missing: Annotated[str | None, Parameter(allow_leading_hyphen=True)] = None
    """Other codes that mean 'no value', as 88,skip; or in one column only, as age=999."""
    speaker: str = ""
    """In a transcript, the participant, as SPEAKER_01; or for one file, as p07=SPEAKER_00."""
    from_prompt: Flag = False
    """In a transcript, count times from the end of the examiner's words before the list."""
    phrases: str = ""
    """In a transcript, what to keep as one response, as "ice cream,hot dog"."""
    not_phrases: str = ""
    """In a transcript, words not to join, as "tiger shark"."""


@Parameter(name="*", group=Group("Cleaning and scoring", sort_key=4))
@dataclass(kw_only=True)
class Cleaning:
    as_written: Flag = False
    """Do not merge plurals or spellings, and do not drop fillers or codes such as NA."""
    corrections: Path | None = None
    """A corrections file (see describe --suggest), or a SNAFU spell file."""
    drop_fillers: Flag = False
    """Drop um, uh, er, hmm and the like, even with --as-written."""
    fillers: str = ""
    """Your own words to drop, as A,B."""
    drop_duplicates: Flag = False
    """Drop rows that repeat an earlier row's position or time as well as its word."""
    intrusions: Literal["keep", "count", "drop"] = "keep"
    """What to do with words outside the scheme or with the wrong initial. Words that the built-in
    scheme lacks are intrusions only with count or drop."""
    scheme: Path | None = None
    """For clusters and intrusions: animals (built in, English), or a category,item file."""
    letter: str | None = None
    """The letter of a letter task whose file has no category."""
    cluster_letters: int = 2
    """In a letter task, how many first letters make a cluster."""
    frequencies: Path | None = None
    """A table of words and their corpus counts."""
    aoa: Path | None = None
    """A table of words and their ages of acquisition."""
    vocabulary: Path | None = None
    """A fixed vocabulary, one word to a row, which may hold words that nobody said."""
    similarity: str | None = None
    """Where words' similarity comes from: minilm (the default), spelling, scheme, none, or a
    file that holds vectors, a scheme or a matrix."""


@Parameter(name="*", group=Group("Predictors, terms and priors", sort_key=3))
@dataclass(kw_only=True)
class Predictors:
    covariates: str = ""
    """Columns of numbers or categories that shift λ and α, as A,B."""
    formula: str = ""
    """Covariates with their interactions, as "group * score + age"."""
    categorical: str = ""
    """Covariates whose numbers are only labels, as A,B."""
    lengths: Literal["poisson", "flexible"] = "poisson"
    """flexible lets lengths vary more or less than a Poisson's."""
    lags: int = 2
    """For runs, network and foraging: how many of the last responses cue the next."""
    cues: str = ""
    """For foraging: some of meaning, sound, spelling, scheme, matrix and associations, as A,B
    (default: meaning, and in a letter task also sound, or spelling if not in English)."""
    times: bool = True
    """For foraging: fit the response times, if the file has them."""
    time_limit: float | None = None
    """For foraging: the seconds that people had (default: judged from where the lists end)."""
    network_items: int | None = None
    """For network and associations: link only so many of the commonest words (default: all, or 60
    if NUTS or Laplace is given more than 90)."""
    prior_from: str | None = None
    """A prior on words from another sample: english-animals, or a file from 'swirlmc norms'."""
    prior: Priors = ()

    def specification(self, model: str, lists: "Lists", **options: Any) -> "Swirl":
        """What --model means in every command. Groups, where there are any, are never pooled."""
        from ..models import Swirl

        own = given(self) | {"language": lists.spelling.language}
        own |= {"by_group": True} if len(lists.groups) > 1 else {}
        own["priors"] = pairs(own.pop("prior"), "--prior")
        return Swirl.preset(model, **own | options)

    def specifications(
        self, names: Sequence[str], lists: "Lists", **options: Any
    ) -> dict[str, "Swirl"]:
        """Several models, each with those of the priors and options that it has a use for."""
        from ..data import SwirlError
        from ..data.lists.cues import CUES

        priors, models = pairs(self.prior, "--prior"), {}
        for name in names:
            preset, *extras = name.split("+")
            cues = [extra for extra in extras if extra in CUES and preset == "foraging"]
            if unknown := set(extras) - {"flexible", "prior", *cues}:
                raise SwirlError(
                    f"There is no +{unknown.pop()}. Add +flexible or +prior to a name, or to "
                    f"foraging some of the cues: {', '.join(CUES)}."
                )
            if "prior" in extras and not self.prior_from:
                raise SwirlError(f"The model {name} needs --prior-from.")
            own: dict[str, Any] = {"lengths": "flexible"} if "flexible" in extras else {}
            own |= {"cues": cues} if cues else {}
            unused: dict[str, Any] = {"priors": {}}
            if "prior" not in extras and any("+prior" in other for other in names):
                unused["prior_from"] = None
            has_network = preset == "network" or (
                preset == "foraging" and "associations" in (cues or self.cues)
            )
            unused |= {} if has_network else {"network_items": None}
            if preset != "foraging" and any(other.startswith("foraging") for other in names):
                unused |= {"cues": (), "times": True, "time_limit": None}
            model = self.specification(preset, lists, **options, **own, **unused)
            models[name] = model.with_priors(**{k: v for k, v in priors.items() if model.uses(k)})
        if idle := priors.keys() - {name for model in models.values() for name in model.priors}:
            raise SwirlError(f"None of these models has the prior {', '.join(sorted(idle))}.")
        return models


@Parameter(name="*", group=Group("Fitting", sort_key=6))
@dataclass(kw_only=True)
class Sampling:
    chains: int | None = None
    """NUTS chains (default: 4)."""
    tune: int | None = None
    """Warm-up draws in each chain (default: 500)."""
    draws: int | None = None
    """Draws in each chain (default: 500 to 4000, as the checks need; approximations, 2000)."""
    target_accept: float | None = None
    """Raise it towards 1 if draws diverge (default: 0.8)."""
    cores: int | None = None
    """Chains to run at once (default: as many as there are cores)."""
    mean_field: Flag = False
    """Leave out ADVI's correlations, which makes its intervals too narrow."""
    seed: Seed = 1


@Parameter(name="*", group=Group("Comparisons", sort_key=2))
@dataclass(kw_only=True)
class Comparisons:
    primary: str | None = None
    """The outcomes that the study set out to test, as lambda,clustering: measures of the model, or
    classic scores such as correct (default: up to four that suit the model)."""
    labels: Path | None = None
    """A table of readable names for your columns, groups and tasks, with columns name,label."""
    reference: ReferenceGroup = None
    baseline: str | None = None
    """The level of --within that changes start from (default: the first)."""
    rope: str | None = None
    """The largest differences too small to matter (a ROPE), as lambda=2,repeats=0.5."""
    language: str | None = None
    """The lists' language, as de: for plurals, fillers, frequencies and cues (default: en)."""
    bayes_factors: bool | None = None
    """Add Bayes factors for the group differences, at three prior widths."""

    def questions(self) -> dict[str, Any]:
        asked = {name: value for name, value in given(self).items() if value is not None}
        if self.rope is not None:
            asked["rope"] = numbers(self.rope, "--rope", "lambda=2,repeats=0.5")
        return asked


@Parameter(name="*")
@dataclass(kw_only=True)
class ListOptions:
    """Those of every command that reads lists."""

    selection: Selection = field(default_factory=Selection)
    reading: Reading = field(default_factory=Reading)
    cleaning: Cleaning = field(default_factory=Cleaning)

    def read(self, paths: list[Path], language: str | None, allow_empty: bool = False) -> "Lists":
        """Read the lists, and show the reader's warnings."""
        from ..data import read_lists

        every = given(self.selection) | given(self.reading) | given(self.cleaning)
        stated = {name: x for name, x in every.items() if x != "" or name == "missing"}
        stated["where"] = pairs(self.selection.where, "--where")
        lists = read_lists(paths, **stated, language=language, allow_empty=allow_empty)
        for message in lists.log.warnings:
            warn(message)
        return lists


@Parameter(name="*")
@dataclass(kw_only=True)
class ModelOptions(ListOptions):
    """Those of every command that fits a model to lists."""

    predictors: Predictors = field(default_factory=Predictors)
    sampling: Sampling = field(default_factory=Sampling)

    def specification(self, model: str, lists: "Lists", **options: Any) -> "Swirl":
        return self.predictors.specification(model, lists, within=self.selection.within, **options)


def given(options: Any) -> dict[str, Any]:
    """The fields of a group of options; none if the user gave no option of that group."""
    return {f.name: getattr(options, f.name) for f in fields(options)} if options else {}


def parallel_settings(workers: int | None, scheduler: str | None) -> dict[str, Any]:
    """The settings that say where folds are fitted. Warns if the data will go to a cluster."""
    if scheduler is not None:
        warn(f"The participants' data will be sent to the cluster at {scheduler}.", "Note")
    return {"workers": workers, "scheduler": scheduler}


def pairs(texts: str | Sequence[str], option: str) -> dict[str, str]:
    """Of an option that is repeated, or of one text with commas between its pairs."""
    from ..data import SwirlError

    if isinstance(texts, str):
        texts = [text for text in texts.split(",") if text]
    parts = [text.partition("=") for text in texts]
    for name, equals, _ in parts:
        if not equals:
            raise SwirlError(f"{option} takes NAME=VALUE, not '{name}'.")
    return {name.strip(): value.strip() for name, _, value in parts}


def numbers(text: str, option: str, example: str) -> dict[str, float]:
    from ..data import SwirlError

    named = pairs(text, option)
    try:
        return {name: float(value) for name, value in named.items()}
    except ValueError:
        raise SwirlError(f"{option} takes numbers, as in {example}.") from None

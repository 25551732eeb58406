"""The commands that hold people against a reference sample: `norms` and `score`."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from cyclopts import Parameter

from .. import analysis, inference
from .options import (
    Flag,
    Json,
    ListOptions,
    ReportFolder,
    numbers,
    pairs,
)
from .output import Overwrite, command, destination, finish, print_json, print_table, say

if TYPE_CHECKING:
    from ..data import Lists

Mode = Literal["spoken", "typed", "written"]


def norms(
    saved: Path,
    /,
    *,
    out: Path,
    category: str | None = None,
    language: str | None = None,
    time_limit: float | None = None,
    mode: Mode | None = None,
    description: str = "",
    citation: str = "",
    reference: str | None = None,
    words_only: Flag = False,
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """Turn a fit into a small file of norms that describes no one person.

    Parameters
    ----------
    saved
        A fit.nc of one category, by the model hierarchical, personal or foraging.
    out
        The file to write, such as norms.nc.
    category
        What people listed, if the fit does not say.
    language
        The lists' language (default: the fit's, or en).
    time_limit
        The seconds that people had.
    mode
        How they gave their words.
    description
        Who they were, and anything else that a user of the norms should know.
    citation
        What users of the norms should cite.
    reference
        The group among which percentiles are taken (default: as in the fit's report).
    words_only
        Keep only the prior on words. Any list model's fit will do for that.
    """
    output = destination(out, "norms", overwrite)
    about: dict[str, Any] = {"category": category, "language": language, "time_limit": time_limit}
    about |= {"mode": mode, "description": description, "citation": citation}
    result = analysis.make_norms(
        inference.load(saved), reference=reference, words_only=words_only, **about
    )
    with output.writing() as scratch:
        result.save(scratch / out.name)
    found = result.to_json() | {"bytes": out.stat().st_size}
    if as_json:
        print_json(found)
        return
    if result.sample.simulated:
        say("These data are simulated.")
    print_table(["About the norms", ""], [*result.sample.facts(), ("Words", found["words"])])
    use = "--prior-from" if words_only else "score or --prior-from"
    say(f"\nWrote {out} ({found['bytes'] / 1000:,.0f} kB). Give it to {use}.")


def score(
    saved: Path,
    lists: list[Path] | None = None,
    /,
    *,
    table: Path | None = None,
    table_sheet: str | None = None,
    subject: str | None = None,
    details: str = "",
    language: str | None = None,
    time_limit: float | None = None,
    mode: Mode | None = None,
    reference: str | None = None,
    base_rate: str = "",
    out: ReportFolder = None,
    seed: Annotated[int | None, Parameter(show_default=False)] = None,
    overwrite: Overwrite = False,
    as_json: Json = False,
    options: ListOptions | None = None,
) -> None:
    """Compare new people with norms, a fit or a published table. Not a diagnosis.

    Parameters
    ----------
    saved
        A norms file, or a fit.nc of a hierarchical model. With --table, leave it out.
    lists
        The new people's lists, with any covariates that the reference has. They are cleaned by
        its rules, but need your own --corrections and --scheme file again.
    table
        Published norms: columns of mean, SD and n, with any bands of age, education or sex.
    table_sheet
        The sheet of that table's workbook.
    subject
        Score only the person with this id. The report of one person is a page to print.
    details
        For one person, what the file does not say, as age=72,sex=F.
    language
        The lists' language (default: the reference's), for plurals and fillers.
    time_limit
        The seconds that these people had, to be checked against the norms'.
    mode
        How they gave their words, to be checked against the norms'.
    reference
        The group among which percentiles are taken (default: as in the fit's report).
    base_rate
        How common each group is in your setting, as SZ=0.01. The others share the rest equally.
    seed
        The same seed gives the same result (default: the fit's own).
    """
    from ..data import SwirlError

    asked: dict[str, Any] = {"language": language, "time_limit": time_limit, "mode": mode}
    asked |= {"reference": reference, "base_rates": numbers(base_rate, "--base-rate", "SZ=0.01")}
    options = options or ListOptions()
    if table is None:
        if not lists:
            raise SwirlError("score takes norms or a fit, and then the lists. Or give --table.")
        sample, within = _open(saved)
        options.selection.within = options.selection.within or within
        their_language = _follow_rules(sample, options)
        language = language or their_language
    elif any((asked | {"language": None}).values()) or saved.suffix == ".nc":
        raise SwirlError(
            "--table takes only the lists. It cannot go with a fit or norms file, or with "
            "--time-limit, --mode, --reference or --base-rate."
        )
    files = [saved, *(lists or [])] if table else lists or []
    data = _chosen(options.read(files, language, allow_empty=True), subject, details)
    output = destination(out, "score", overwrite)

    # Not through `page_of`, since the other reports' libraries take longer to load than this runs.
    if table is None:
        from ..analysis.norms.scoring import score_people
        from ..analysis.reports.norms.scoring_page import page

        report = page(replace(score_people(sample, data, seed=seed, **asked), command=command()))
    else:
        from ..analysis.norms.published import score_table
        from ..analysis.reports.norms.table_page import page as table_page

        result = score_table(table, data, table_sheet=table_sheet)
        report = table_page(result)
    finish(report, output, as_json, list(report.grids))


def _open(saved: Path) -> tuple[Any, str | None]:
    """Norms or a fit, and its column of visits."""
    from ..data import load_norms
    from ..data.netcdf import is_marked
    from ..data.norms.file import MARKER
    from ..data.norms.words import BUILT_IN

    if str(saved).lower() in BUILT_IN or is_marked(saved, MARKER):
        found = load_norms(saved)
        return found, found.population.get("model", {}).get("within")
    fit = inference.load(saved)
    return fit, getattr(fit.model, "within", None)


def _follow_rules(sample: Any, options: ListOptions) -> str | None:
    """Add the reference's rules that must be known while reading, and return its language.

    Scoring adds the other rules.
    """
    from ..data import Norms

    if isinstance(sample, Norms):
        rules, stated = sample.sample.cleaning, sample.sample.procedure.language
    else:
        rules, stated = getattr(sample.data, "rules", None), getattr(sample.model, "language", None)
    if rules is None:
        return stated
    cleaning, reading = options.cleaning, options.reading
    cleaning.scheme = cleaning.scheme or (Path(rules.scheme) if rules.scheme else None)
    cleaning.as_written |= rules.as_written
    if reading.missing is None and rules.missing is not None:
        reading.missing = ",".join(rules.missing)
    return rules.language


def _chosen(lists: "Lists", subject: str | None, details: str) -> "Lists":
    from ..data import SwirlError
    from ..data.lists.dataset import of_subject, with_details

    lists = lists if subject is None else of_subject(lists, subject)
    given = pairs(details, "--details")
    if set(map(str.lower, given)) - {"category"} and len(lists.subjects) > 1:
        raise SwirlError(
            f"--details is for one person, and {lists.log.source} has {len(lists.subjects):,}. "
            "Choose one with --subject, or give a --groups table."
        )
    return with_details(lists, given)

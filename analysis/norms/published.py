"""People's classic scores against a published table of means and SDs. Not a diagnosis."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from ...data import Lists, SwirlError, SwirlWarning
from ...data.codes import refuse_codes
from ...data.errors import some
from ...data.files import records
from ...data.lists.dataset import with_details
from ...data.lists.visits import visit_numbers
from ...data.norms.published import Norm, PublishedNorms, column_for, read_published
from ...data.norms.sample import is_same_category
from ...data.tables import TableSource
from ...data.text import blank_missing, find_name, name_key
from ..intervals import TAILS, as_columns
from ..lists.scores import SCORES, classic_scores, letter_totals
from .score_norms import by_person

NOT_A_DIAGNOSIS = (
    "This is not a diagnosis. It says how a score compares with a published sample's, and holds "
    "only for people who were tested, scored and recruited as that sample was."
)
KNOWN_SCORES = ["responses", "distinct", *SCORES]
# A count whose mean is fewer SDs above zero than this cannot be near normal.
LEAST_SDS = 1.5


@dataclass(frozen=True)
class TableScoring:
    """`scores` has a row for each list and score that the table has norms for."""

    table: str
    lists: Lists
    scores: pd.DataFrame
    notes: tuple[str, ...]
    warnings: tuple[str, ...]
    command: str | None = None

    def tables(self) -> dict[str, pd.DataFrame]:
        return {"scores": self.scores.assign(note="not a diagnosis")}

    def to_json(self) -> dict[str, Any]:
        return {
            "note": NOT_A_DIAGNOSIS,
            "table": self.table,
            "scores": records(self.scores),
            "simulated": self.lists.log.simulated,
            "notes": list(self.notes),
            "warnings": [*self.lists.log.warnings, *self.warnings],
        }


def percentile(value: float, mean: float, sd: float, n: int) -> dict[str, float]:
    """The share of the population who score lower (Crawford & Garthwaite, 2007).

    Its posterior mean is the one-sided p of `t`. Its interval is exact, by the noncentral t.
    """
    z = (value - mean) / sd
    t = z / np.sqrt(1 + 1 / n)
    upper, lower = special.ndtr(special.nctdtrinc(n - 1, TAILS, z * np.sqrt(n)) / np.sqrt(n))
    shares = special.stdtr(n - 1, t), lower, upper
    return {"z": z, "t": t} | as_columns("percentile", (100 * float(share) for share in shares))


def score_table(
    table: TableSource, lists: Lists, *, table_sheet: str | None = None
) -> TableScoring:
    """Each list's classic scores as percentiles of published norms, with 95% intervals.

    `table` has columns for the mean, the SD and n, and any bands of age, education or sex, which
    the lists must then have as columns. It may name a `score` (correct words) and a `category`.
    """
    published = read_published(table, KNOWN_SCORES, list(lists.variables.columns), table_sheet)
    if not lists.categories and find_name(lists.variables.columns, "category"):
        lists = with_details(lists, {"category": lists.variable("category").iloc[0]})
    rows, cautions = _placed(published, lists)
    result = by_person(pd.DataFrame(rows), lists)
    cautions += _cautions(result, lists)
    for message in cautions:
        warnings.warn(message, SwirlWarning, stacklevel=2)
    return TableScoring(published.name, lists, result, tuple(published.notes), tuple(cautions))


def _with_bands(published: PublishedNorms, lists: Lists) -> pd.DataFrame:
    """The scores, and each banded variable under its name and a space, which no score has."""
    name, scores = published.name, _with_letter_totals(lists)
    for variable in dict.fromkeys(v for norm in published.norms for v in norm.bands):
        if (column := column_for(lists, variable)) is None:
            raise SwirlError(
                f"{name} has bands of {variable}, which {lists.log.source} does not give. Add that "
                f"column to the lists or to --groups, or for one person use --details, "
                f"as in {variable}=VALUE."
            )
        refuse_codes(lists, column)
        scores[f"{variable} "] = blank_missing(lists.variable(column)).iloc[scores["source"]].array
    return scores


def _placed(published: PublishedNorms, lists: Lists) -> tuple[list[dict[str, Any]], list[str]]:
    """A row for each percentile, and why some scores have none. If none has, that is an error."""
    name, scores = published.name, _with_bands(published, lists)
    rows, (unplaced, unscored, constant) = [], (dict[str, None]() for _ in range(3))
    for own in scores.to_dict("records"):
        norms = _of_category(published.norms, own["category"], len(lists.categories) < 2)
        for score in dict.fromkeys(norm.score for norm in norms):
            if pd.isna(value := own.get(score, np.nan)):
                unscored[score] = None
            elif len(found := _bands([n for n in norms if n.score == score], own)) != 1:
                unplaced[_why_unplaced(own, found, norms)] = None
            elif not found[0].sd:
                constant[score] = None
            else:
                row = {key: own[key] for key in ("subject", "list", "category", "visit")}
                row |= {"score": score, "value": float(value), "band": found[0].band}
                norm = {key: getattr(found[0], key) for key in ("mean", "sd", "n")}
                place = percentile(value, **norm)
                if norm["mean"] < LEAST_SDS * norm["sd"]:
                    place |= {name: np.nan for name in place if name.startswith("percentile")}
                rows.append(row | norm | place)
    if unplaced:
        more = f"So are {len(unplaced) - 5:,} more. " if len(unplaced) > 5 else ""
        raise SwirlError(
            f"{name}: {'; '.join(list(unplaced)[:5])}. {more}Each person must be in just one: mend "
            "the table, or leave those people out."
        )
    if not (rows or unscored or constant):
        categories = some(dict.fromkeys(norm.category for norm in published.norms))
        raise SwirlError(
            f"{name} has norms for {categories}, but {lists.log.source} has "
            f"{some(lists.categories) or 'no category'}. Give the lists a column of "
            f"categories with the table's names, or use --details, as in "
            f"category={published.norms[0].category}."
        )
    cautions = []
    if unscored:
        cautions.append(
            f"These lists have no {some(unscored)}, which may need a --scheme or times."
        )
    if constant:
        cautions.append(f"Where the table's SD of {some(constant)} is 0, there is no percentile.")
    if not rows:
        raise SwirlError(" ".join(cautions))
    return rows, cautions


def _with_letter_totals(lists: Lists) -> pd.DataFrame:
    """`source` is the list that a row's covariates come from. A total's category is 'fas'."""
    scores = classic_scores(lists).assign(visit=visit_numbers(lists), source=np.arange(len(lists)))
    totals = letter_totals(lists, scores)
    if totals.empty:
        return scores
    letters = lists.table.query("letter != ''")
    first = letters.groupby(["subject", "group", "trial"]).head(1)
    sources = dict(
        zip(zip(first["subject"], first["trial"], strict=True), first.index, strict=True)
    )
    of_person = first.drop_duplicates("subject").reset_index().set_index("subject")["index"]
    sittings = zip(totals["subject"], totals["trial"], strict=True)
    totals = totals.rename(columns={"letters": "category", "switches": "switches_static"}).assign(
        source=[sources.get(sitting, of_person[sitting[0]]) for sitting in sittings],
        visit=totals.groupby("subject").cumcount() + 1,
        list=totals["subject"] + " " + totals["letters"],
    )
    return pd.concat([scores, totals], ignore_index=True)


def _of_category(norms: Sequence[Norm], category: str, is_only: bool) -> list[Norm]:
    """Norms that name no category suit lists of only one."""
    if not any(norm.category for norm in norms):
        if is_only:
            return list(norms)
        raise SwirlError(
            "The lists are of several categories, and the table does not say which it is for. "
            "Give it a column named category, or choose one with --category."
        )
    letters = sorted(name_key(category))
    return [
        norm
        for norm in norms
        if is_same_category(norm.category, category)
        or (len(letters) <= 4 and sorted(name_key(norm.category)) == letters)
    ]


def _bands(norms: Sequence[Norm], person: Any) -> list[Norm]:
    for whole in (False, True):
        if found := [
            norm
            for norm in norms
            if all(b.holds(person[f"{v} "], in_whole_years=whole) for v, b in norm.bands.items())
        ]:
            break
    return found


def _why_unplaced(person: Any, found: Sequence[Norm], norms: Sequence[Norm]) -> str:
    variables = dict.fromkeys(variable for norm in norms for variable in norm.bands)
    values = ", ".join(f"{v} {person[f'{v} '] or 'not given'}" for v in variables)
    who = f"{person['subject']} ({values})" if values else person["subject"]
    if not found:
        ranges = (
            f"{v} {some(dict.fromkeys(n.bands[v].text for n in norms if v in n.bands))}"
            for v in variables
        )
        return f"{who} is in no band of {' and '.join(ranges)}"
    return f"{who} is in {len(found)} bands: {some(f'{n.band} (row {n.row})' for n in found)}"


def _cautions(scores: pd.DataFrame, lists: Lists) -> list[str]:
    cautions = []
    if skewed := list(scores["score"][scores["percentile"].isna()].unique()):
        cautions.append(
            f"The table's SD of {some(skewed)} is large beside its mean, so that score is skewed, "
            "and a mean and SD cannot give its percentile."
        )
    used, letters = set(scores["category"]), lists.table.query("letter != ''")
    used |= set(letters["category"]) if used - set(lists.categories) else set()
    if unused := [name for name in lists.categories if name not in used]:
        cautions.append(f"The table has no norms for {some(unused)}.")
    return cautions

"""What a list model's draws say of the fitted lists, of new ones, and of a typical person."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import xarray as xr

from ....data import Lists
from ....data.arrays import Floats
from ...draws import Draw, as_arrays, each_draw
from ...parameters import LINKS
from ...regression.design import Design
from .. import lengths
from ..families.foraging.onsets import padded_onsets, wait_bounds
from ..families.foraging.urns import ForagingUrns
from ..families.foraging.waits import Waits
from ..model import ListModel
from ..speakers import Speakers
from ..terms.lengths import DISPERSION
from ..terms.own import OwnTerms
from ..terms.sizes import of_urns
from ..terms.typicality import SPREAD
from ..urns import Urns

# The share of responses whose word was said once, which estimates the share that is still unsaid.
MOST_UNSEEN = 0.2
# A vague prior can draw a λ that no memory could hold.
LONGEST_MEAN_LENGTH = 2000
# Simulated lists behind each expected count of repeats, shared among the draws.
SIMULATED_LISTS = 32_000
LEAST_LISTS_EACH, MOST_LISTS_EACH = 8, 4000
DRAWS_AT_ONCE = 50


def observed(lists: Lists) -> xr.Dataset:
    padded = lists.padded()
    return xr.Dataset(
        {
            "length": ("list", lists.lengths),
            "repeats": ("list", lists.repeats),
            "responses": (("list", "position"), padded),
        },
        {"list": list(lists.table["list"]), "position": np.arange(1, padded.shape[1] + 1)},
    )


@dataclass(frozen=True)
class Predictions:
    """`lists` are the responses that the draws were fitted to."""

    model: ListModel
    lists: Lists
    design: Design

    def urns(self, draw: Draw) -> Urns:
        design, shares = self.design, of_urns("sizes", draw, self.design)
        common, spread = np.zeros(shares.shape), np.zeros(len(shares))
        if self.model.typicality.own:
            common = of_urns("beta", draw, design)
            spread = np.repeat(draw[SPREAD.name], max(1, len(design.categories)))
        urns = self.model.family.urns(draw, self.lists, shares=shares, common=common, spread=spread)
        for term in self.model.further:
            urns = term.in_urns(urns, draw, self.lists)
        return urns

    def speakers(self, draw: Draw, design: Design, of_people: Draw | None = None) -> Speakers:
        """Those of a design's lists. `of_people` has their parameters, unless they were fitted."""
        if of_people is None:
            of_people = {p.name: draw[f"list_{p.name}"] for p in self.model.parameters("person")}
        values = {**of_people}
        for term in self.model.further:
            values |= term.of_lists(design)
            # A user's terms take every one of their parameters for each list.
            shared = [p.name for p in term.parameters if term.needs_people and p.per != "person"]
            for name in draw.keys() & shared:
                values[name] = np.resize(draw[name], len(design.groups))[design.group_index]
        return Speakers(design.urn_index, design.owner_index, values)

    @cached_property
    def usual_length(self) -> int:
        """The length at which repeats are compared: that of the study's median list."""
        return max(2, round(float(np.median(self.lists.lengths))))

    def dispersion(self, draw: Draw, design: Design) -> Floats | None:
        """For each list, unless lengths are Poisson."""
        is_flexible = DISPERSION.name in self.model.measures
        return draw[DISPERSION.name][..., design.group_index] if is_flexible else None

    def log_likelihood(self, draws: xr.Dataset) -> xr.Dataset:
        """For each draw and list, given its person's earlier ones: the log probability of its
        length, of its responses, and of any waits given those."""
        padded, waits = self.lists.padded(), self.wait_bounds(self.lists)
        found: dict[str, list[Floats]] = {"length": [], "responses": [], "waits": []}
        for draw in each_draw(draws):
            urns, who = self.urns(draw), self.speakers(draw, self.design)
            rates, dispersion = draw["list_lambda"], self.dispersion(draw, self.design)
            found["length"].append(lengths.log_probability(self.lists.lengths, rates, dispersion))
            found["responses"].append(of_words := urns.log_probability(padded, who))
            if waits is not None:
                found["waits"].append(urns.log_probability(padded, who, waits) - of_words)
        return _by_list(draws, **{name: each for name, each in found.items() if each})

    def of_units(self, of_lists: xr.Dataset) -> xr.Dataset:
        """Summed for each person, where favourites tie their lists together."""
        if not self.model.favourites:
            return of_lists
        totals = {
            name: ((*x.dims[:-1], "subject"), self.design.total(x.to_numpy()))
            for name, x in of_lists.items()
        }
        coords = {dim: of_lists[dim] for dim in ("chain", "draw")}
        return xr.Dataset(totals, coords | {"subject": list(self.design.subjects)})

    def switches(self, draw: Draw) -> Floats:
        """Each response's probability of being a switch. A first word has none."""
        urns, who = self.urns(draw), self.speakers(draw, self.design)
        assert isinstance(urns, ForagingUrns)
        return urns.switches(self.lists.padded(), who, self.wait_bounds(self.lists))

    def wait_bounds(self, lists: Lists, limit: float | None = None) -> Floats | None:
        """What these lists' times say of their waits, if the model has times. Their `limit` is the
        fitted lists', unless it is given."""
        if (term := self.model.term(Waits)) is None:
            return None
        return wait_bounds(padded_onsets(lists), lists.lengths, limit or term.limit)

    def simulate(self, draws: xr.Dataset, rng: np.random.Generator, words: bool) -> xr.Dataset:
        """For each draw, the study again: every list's length, repeats and (if `words`) words."""
        design, longest = self.design, max(LONGEST_MEAN_LENGTH, 2 * int(self.lists.lengths.max()))
        counts, repeats, responses, onsets = [], [], [], []
        for draw in each_draw(draws):
            rates = np.minimum(draw["list_lambda"], longest)
            wanted = lengths.draw(rng, rates, self.dispersion(draw, design))
            said, times = self.urns(draw).draw(rng, wanted, self.speakers(draw, design))
            counts.append((said >= 0).sum(axis=1))
            onsets += [times] if words and times is not None else []
            ordered = np.sort(said, axis=1)
            repeats.append(
                ((ordered[:, 1:] == ordered[:, :-1]) & (ordered[:, 1:] >= 0)).sum(axis=1)
            )
            responses += [said.astype(np.int32)] if words else []
        result = _by_list(draws, length=counts, repeats=repeats)
        if words:
            like, width = result["length"], max(1, int(np.max(counts)))
            each_kind: list[Any] = [("responses", responses, -1), ("onsets", onsets, np.nan)]
            for name, parts, empty in each_kind:
                if parts:
                    padded = np.full((len(parts), len(self.lists), width), empty, parts[0].dtype)
                    for study, own in zip(padded, parts, strict=True):
                        study[:, : own.shape[1]] = own
                    result[name] = (*like.dims, "position"), padded.reshape(*like.shape, width)
            result.coords["position"] = np.arange(1, width + 1)
        return result

    def with_new_people(self, draws: xr.Dataset, rng: np.random.Generator) -> xr.Dataset:
        """The draws, with each person's departures drawn afresh from their population."""
        values, predictor = as_arrays(draws), self.model.predictor
        parameters = self.model.own_parameters
        root = np.linalg.cholesky(predictor.correlations([p.name for p in parameters], values))
        noise = rng.standard_normal((len(parameters), *root.shape[:2], len(self.design.subjects)))
        for p, z in zip(parameters, np.einsum("cdij,jcds->icds", root, noise), strict=True):
            usual = predictor.usual(p, values, self.design)
            values[f"subject_{p.linked}"] = usual + values[f"tau_{p.name}"][..., None] * z
            natural = LINKS[p.link].back(predictor.fitted(p, values, self.design))
            draws = draws.assign({f"list_{p.name}": draws[f"list_{p.name}"].copy(data=natural)})
        return draws

    def natural_values(self, draws: xr.Dataset, person: Design) -> dict[str, Floats]:
        """Each draw of the person-level parameters, for one list of someone with no departures."""
        values, found = as_arrays(draws), {}
        for p in self.model.parameters("person"):
            with np.errstate(divide="ignore"):
                # The MLE has its parameters on their own scales only.
                values.setdefault(p.linked, LINKS[p.link].forward(values[p.name]))
            linked = self.model.predictor.of_lists(p, values, person).ravel()
            found[p.name] = LINKS[p.link].back(linked)
        return found

    def of_person(
        self, draws: xr.Dataset, person: Design, rng: np.random.Generator
    ) -> dict[str, Floats]:
        """`natural_values`, with what follows from them, such as the distinct words and repeats."""
        values, found = as_arrays(draws), self.natural_values(draws, person)
        lam, dispersion = found["lambda"], self.dispersion(values, person)
        reached = lengths.reached(lam, None if dispersion is None else dispersion.ravel())
        counts = self.lists.item_counts
        if counts.all() and (counts == 1).sum() > MOST_UNSEEN * counts.sum():
            # Much of the category is not in the urn, and a list longer than any would run it dry.
            reached = reached[:, : self.lists.lengths.max()]
        count = min(max(LEAST_LISTS_EACH, SIMULATED_LISTS // len(lam)), MOST_LISTS_EACH)
        rows = []
        for these, draw in self._in_runs(draws):
            urns, own = self.urns(draw), {name: x[these] for name, x in found.items()}
            who = self.speakers(draw, person, own)
            # The same urn in each of the draws.
            index = np.arange(who.urn.item(), len(urns.shares), len(urns.shares) // len(lam[these]))
            who = Speakers(index, index, who.values)
            rows.append(urns.expected(rng, who, reached[these], self.usual_length, count))
        derived = {name: np.concatenate([row[name] for row in rows]) for name in rows[0]}
        for term in self.model.further:
            derived |= term.implied(found)
        return found | derived | {"distinct_words": lam - derived["repeats"]}

    def _in_runs(self, draws: xr.Dataset) -> Iterator[tuple[slice, Draw]]:
        """Draws with their places. Where urns differ only in their sizes, many go together, since
        simulating from one draw takes less time than setting that up."""
        if self.model.family.has_cues or self.model.term(OwnTerms) is not None:
            yield from ((slice(k, k + 1), draw) for k, draw in enumerate(each_draw(draws)))
            return
        values = {name: x.reshape(-1, *x.shape[2:]) for name, x in as_arrays(draws).items()}
        for start in range(0, draws.sizes["chain"] * draws.sizes["draw"], DRAWS_AT_ONCE):
            these = slice(start, start + DRAWS_AT_ONCE)
            yield these, {name: x[these] for name, x in values.items()}

    def own_changes(self, draws: xr.Dataset) -> dict[str, Floats]:
        """Each fitted person's parameters at each level, as chains × draws × people × levels."""
        values, design = as_arrays(draws), self.design
        groups = design.by_subject(np.eye(len(design.groups))[design.group_index])
        return {
            p.name: LINKS[p.link].back(
                values[f"subject_{p.linked}"][..., None]
                + groups @ values[f"change_{p.name}"]
                + values[f"subject_change_{p.name}"]
            )
            for p in self.model.own_parameters
            if self.model.predictor.parts(p).own_change
        }

    def without(self, held_out: Any) -> "Predictions":
        """The predictions of a fit that held these lists out."""
        return replace(self, lists=self.lists.emptied(held_out))


def _by_list(draws: xr.Dataset, **found: Any) -> xr.Dataset:
    like = draws["list_lambda"]
    return xr.Dataset(
        {name: like.copy(data=np.reshape(x, like.shape)) for name, x in found.items()}
    )

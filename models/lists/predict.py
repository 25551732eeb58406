"""What a list model's draws say of the fitted lists, of new ones, and of a typical person."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import xarray as xr

from ...data import Lists
from ...data.arrays import Floats
from ..draws import Draw, as_arrays, each_draw
from ..parameters import LINKS
from ..regression.design import Design
from . import lengths
from .foraging.urns import ForagingUrns, LaidOutLists
from .foraging.waits import padded_onsets, wait_bounds
from .model import ListModel
from .personal import OwnUrns
from .terms.lengths import DISPERSION
from .terms.own import OwnTerms
from .terms.waits import Waits
from .urns import Urns

# A vague prior can draw a λ that no memory could hold.
# The share of responses whose word was said once, which estimates the share that is still unsaid.
MOST_UNSEEN = 0.2
LONGEST_MEAN_LENGTH = 2000
# Simulated lists behind each expected count of repeats, shared among the draws.
SIMULATED_LISTS = 32_000
LEAST_LISTS_EACH, MOST_LISTS_EACH = 8, 4000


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
    # The same for every draw, so made by the first that needs it.
    _layouts: list[LaidOutLists] = field(default_factory=list, init=False, compare=False)

    def urns(self, draw: Draw) -> Urns:
        urns = Urns(np.array(draw["sizes"]).reshape(-1, len(self.lists.items)))
        for term in self.model.further:
            urns = term.in_urns(urns, draw, self.lists)
        return urns

    def dispersion(self, draw: Draw, design: Design) -> Floats | None:
        """For each list, unless lengths are Poisson."""
        is_flexible = DISPERSION.name in self.model.measures
        return draw[DISPERSION.name][..., design.group_index] if is_flexible else None

    def of_terms(self, draw: Draw, design: Design, of_people: Draw) -> dict[str, Floats]:
        """What the urns need for each list. `of_people` has people's own parameters."""
        values = {
            k: x for term in self.model.further for k, x in term.of_lists(draw, design).items()
        }
        for term in self.model.further:
            for p in term.parameters:
                if p.per == "person":
                    values[p.name] = of_people[p.name]
                elif isinstance(term, OwnTerms):
                    values[p.name] = np.broadcast_to(draw[p.name], len(design.groups))[
                        design.group_index
                    ]
        return values

    def log_likelihood(self, draws: xr.Dataset) -> xr.Dataset:
        """For each draw and list: the log probability of its length, of its responses, and of any
        waits given those."""
        design, padded, own = self.design, self.lists.padded(), None
        of_lengths, of_responses, of_waits = [], [], []
        for draw in each_draw(draws):
            urns, gamma, values = self._as_fitted(draw)
            if isinstance(urns, ForagingUrns):
                lists, each = self._laid_out(urns), (gamma, design.urn_index, values)
                found = urns.score(lists.without_waits, *each)[0]
                of_waits += [urns.score(lists, *each)[0] - found] if len(lists.waits) else []
            elif urns.kappa is None:
                found = urns.log_probability(padded, gamma, design.urn_index, values)
            else:
                own = own or OwnUrns.in_design(padded, design, len(self.lists.items))
                sizes = Urns(np.exp(own.log_sizes(draw["own_sizes_z"])))
                found = sizes.log_probability(own.lists, gamma, own.owner)
            of_responses.append(found)
            rates, dispersion = draw["list_lambda"], self.dispersion(draw, design)
            of_lengths.append(lengths.log_probability(self.lists.lengths, rates, dispersion))
        return _by_list(
            draws,
            length=of_lengths,
            responses=of_responses,
            **{"waits": of_waits} if of_waits else {},
        )

    def with_shared_sizes(self, draw: Draw) -> Floats:
        """The log probability of each list's responses, if everyone has their group's sizes."""
        urns, gamma, values = self._as_fitted(draw)
        if isinstance(urns, ForagingUrns):
            return urns.score(self._laid_out(urns), gamma, self.design.urn_index, values)[0]
        return urns.log_probability(self.lists.padded(), gamma, self.design.urn_index, values)

    def switches(self, draw: Draw) -> Floats:
        """Each response's probability of being a switch. A first word has none."""
        urns, gamma, values = self._as_fitted(draw)
        assert isinstance(urns, ForagingUrns)
        found = urns.score(self._laid_out(urns), gamma, self.design.urn_index, values)[1]
        return np.where(self.lists.positions > 0, found, np.nan)

    def wait_bounds(self, lists: Lists, limit: float | None = None) -> Floats | None:
        """What these lists' times say of their waits, if the model has times. Their `limit` is the
        fitted lists', unless it is given."""
        if (term := self.model.term(Waits)) is None:
            return None
        return wait_bounds(padded_onsets(lists), lists.lengths, limit or term.limit)

    def _laid_out(self, urns: ForagingUrns) -> LaidOutLists:
        if not self._layouts:
            said = self.lists.padded(), self.design.own_urns[1], self.wait_bounds(self.lists)
            self._layouts.append(urns.lay_out(*said))
        return self._layouts[0]

    def simulate(self, draws: xr.Dataset, rng: np.random.Generator, words: bool) -> xr.Dataset:
        """For each draw, the study again: every list's length, repeats and (if `words`) responses.

        Personal sizes are drawn afresh, since the fitted ones cover only what each person said.
        """
        design, longest = self.design, max(LONGEST_MEAN_LENGTH, 2 * int(self.lists.lengths.max()))
        counts, repeats, responses, onsets = [], [], [], []
        for draw in each_draw(draws):
            urns, gamma, values = self._as_fitted(draw)
            rates = np.minimum(draw["list_lambda"], longest)
            wanted = lengths.draw(rng, rates, self.dispersion(draw, design))
            # An estimate of α = 0 cannot fill a list that is longer than the vocabulary.
            each = np.maximum(gamma, -700), design.urn_index, design.subject_index
            said, times = urns.draw_with_times(rng, wanted, *each, values)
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
        parameters = self.model.parameters("person")
        root = np.linalg.cholesky(predictor.correlations([p.name for p in parameters], values))
        noise = rng.standard_normal((len(parameters), *root.shape[:2], len(self.design.subjects)))
        for p, z in zip(parameters, np.einsum("cdij,jcds->icds", root, noise), strict=True):
            usual = predictor.usual(p, values, self.design)
            values[f"subject_{p.linked}"] = usual + values[f"tau_{p.name}"][..., None] * z
            natural = LINKS[p.link].back(predictor.fitted(p, values, self.design))
            draws = draws.assign({f"list_{p.name}": draws[f"list_{p.name}"].copy(data=natural)})
        return draws

    def linked_values(self, draws: xr.Dataset, person: Design) -> dict[str, Floats]:
        """Each draw of the person-level parameters that the draws have, on their links' scales,
        for one list of someone with no departures."""
        values, found = as_arrays(draws), {}
        for p in (p for p in self.model.parameters("person") if p.name in values):
            with np.errstate(divide="ignore"):
                # The MLE has its parameters on their own scales only.
                values.setdefault(p.linked, LINKS[p.link].forward(values[p.name]))
            found[p.name] = self.model.predictor.of_lists(p, values, person).ravel()
        return found

    def natural_values(self, draws: xr.Dataset, person: Design) -> dict[str, Floats]:
        linked, measures = self.linked_values(draws, person), self.model.measures
        return {name: LINKS[measures[name].link].back(x) for name, x in linked.items()}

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
        alpha, urn = found.get("alpha", np.ones(len(lam))), int(person.urn_index[0])
        count = min(max(LEAST_LISTS_EACH, SIMULATED_LISTS // len(lam)), MOST_LISTS_EACH)
        rows = []
        for k, draw in enumerate(each_draw(draws)):
            own = self.of_terms(draw, person, {name: x[k] for name, x in found.items()})
            rows.append(self.urns(draw).expected(rng, urn, alpha[k], reached[k], count, own))
        derived = {name: np.array([row[name] for row in rows]) for name in rows[0]}
        return found | derived | {"distinct_words": lam - derived["repeats"]}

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
            for p in self.model.parameters("person")
        }

    def without(self, held_out: Any) -> "Predictions":
        """The predictions of a fit that held these lists out."""
        return replace(self, lists=self.lists.emptied(held_out))

    def _as_fitted(self, draw: Draw) -> tuple[Urns, Floats, dict[str, Floats]]:
        """The urns, and each list's γ and other values."""
        of_people = {p.name: draw[f"list_{p.name}"] for p in self.model.parameters("person")}
        with np.errstate(divide="ignore"):
            gamma = np.log(draw["list_alpha"])
        return self.urns(draw), gamma, self.of_terms(draw, self.design, of_people)


def _by_list(draws: xr.Dataset, **found: Any) -> xr.Dataset:
    like = draws["list_lambda"]
    return xr.Dataset(
        {name: like.copy(data=np.reshape(x, like.shape)) for name, x in found.items()}
    )

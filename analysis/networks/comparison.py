"""`compare_networks`: a network for each group, and how each differs from the reference's."""

import warnings
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd
from scipy.special import ndtri
from threadpoolctl import threadpool_limits

from ...data import Lists, SwirlError, SwirlWarning
from ...data.arrays import Floats, Integers
from ...data.files import records
from ...data.norms.words import ReferenceWords
from ...data.progress import Listener, stage
from ...models.regression.design import Design
from ...models.regression.formula import read_formula
from ..intervals import TAILS, stacked
from ..lists.reference_group import choose_reference
from .associations import Associations
from .exports import network_tables
from .graphs import MEASURES, graph_of, measures_of, quick_measures
from .sample import LEAST_WORDS, MatchedSample, group_of_people, people_saying
from .shuffles import RESAMPLES, Places, Shuffles, holm, standard_errors, two_sided

LEVEL = 0.05
SHUFFLES, MOST_SHUFFLES = 1999, 20_000
# By default there is a link for each pair that doubles a word's odds, within so many a word.
STRONG, LINKS_A_WORD = np.log(2), (2, 3)
# The numbers of words and of links are each varied by these factors.
VARIED = (2 / 3, 3 / 2)


def compare_networks(
    lists: Lists,
    *,
    reference: str | None = None,
    words: int | None = None,
    links: int | None = None,
    prior_from: Any = None,
    shuffles: int = SHUFFLES,
    seed: int = 1,
    progress: Listener = True,
) -> "Networks":
    """Estimate each group's semantic network, and test it against the `reference` group's.

    The networks have the same `words` (by default the commonest, up to 60) and the
    same number of `links` (two or three a word). `prior_from` is "english-animals", or norms.
    Pass the result to `report` or `write_results`.
    """
    # The matrices are small. More threads only wait on each other, and round differently.
    with stage("Estimating the networks", progress), threadpool_limits(1):
        found = Networks.of(
            MatchedSample.of(lists), reference, words, links, prior_from, shuffles, seed
        )
    for caution in found.warnings:
        warnings.warn(caution, SwirlWarning, stacklevel=2)
    with stage("Shuffling people", progress) as update, threadpool_limits(1):
        # Each is computed when first asked for, and kept.
        parts = [(found, "measures"), *((own, "contrasts") for own in found.settings)]
        parts += [(own, "overall") for own in found.settings if own.items is not found.items]
        parts.append((found, "overall"))
        for done, (owner, name) in enumerate(parts, 1):
            getattr(owner, name)
            update(f"step {done} of {len(parts)}", done / len(parts))
    return found


@dataclass(frozen=True, repr=False)
class Networks:
    """What `compare_networks` returns. In every table `b` is the reference group, and `a` another.

    `p` is for one test alone. `p_adjusted` allows for all the tests of its table, and decides
    `differs`. The tests of links and of words count as one table.
    """

    sample: MatchedSample
    items: Integers
    links: int
    associations: Associations
    reference: int
    prior: ReferenceWords | None
    shuffles: int
    seed: int

    @classmethod
    def of(
        cls,
        sample: MatchedSample,
        reference: str | None = None,
        words: int | None = None,
        links: int | None = None,
        prior_from: Any = None,
        shuffles: int = SHUFFLES,
        seed: int = 1,
    ) -> "Networks":
        lists, items = sample.matched, sample.items(words)
        # With fewer, no difference could be clear once the other tests are allowed for.
        least = round(2 * len(MEASURES) * (len(lists.groups) - 1) / LEVEL)
        if not least <= shuffles <= MOST_SHUFFLES:
            raise SwirlError(f"Here --shuffles must be from {least} to {MOST_SHUFFLES:,}.")
        if links is not None and not len(items) <= links <= _most_links(len(items)):
            raise SwirlError(
                f"For {len(items)} words, --links must be from {len(items)} to "
                f"{_most_links(len(items)):,}."
            )
        if seed < 0:
            raise SwirlError("--seed must not be negative.")
        design = Design.of(lists, True, (), (), None, read_formula(""))
        index, prior = choose_reference(design, reference), _prior(prior_from, lists)
        found = Associations.of(lists, items, prior)
        usual = np.clip(np.sum(found.common > STRONG), *np.multiply(LINKS_A_WORD, len(items)))
        return cls(sample, items, links or int(usual), found, index, prior, shuffles, seed)

    @property
    def groups(self) -> tuple[str, ...]:
        return self.sample.lists.groups

    @property
    def words(self) -> list[str]:
        return [self.sample.matched.items[item] for item in self.items]

    @cached_property
    def warnings(self) -> list[str]:
        lists, used = self.sample.lists, self.sample.matched
        cautions = [self.prior.fingerprints.caution(lists) if self.prior else None]
        if len(used) < len(lists):
            cautions.append(
                f"So that every group has as many lists a person, {len(lists) - len(used)} were "
                "left out: each person's last in the file. If a person's lists are from different "
                "visits, choose one visit for everyone with --where."
            )
        return list(filter(None, cautions))

    @cached_property
    def everyone(self) -> "nx.Graph[str]":
        """The network that the groups' networks are drawn towards."""
        return self._named(self._common_graph)

    @cached_property
    def graphs(self) -> "dict[str, nx.Graph[str]]":
        """Each group's network. A word has its `community`, and a link its `association`."""
        pairs, like = self.associations.pairs, self._common_graph
        each = (self._named(graph_of(own, pairs, self.links, like)) for own in self._of_groups)
        return dict(zip(self.groups, each, strict=True))

    @cached_property
    def measures(self) -> pd.DataFrame:
        """Each group's, with a 95% interval over people, and the mean of `random` networks."""
        pairs, rng = self.associations.pairs, np.random.default_rng(self.seed)
        errors = standard_errors(self.associations, self._group, self.links, self.seed).ravel()
        random = quick_measures(rng.random((RESAMPLES, len(pairs))), pairs, self.links).mean(axis=0)
        index = pd.MultiIndex.from_product([self.groups, MEASURES], names=["group", "measure"])
        values = np.concatenate([measures_of(graph) for graph in self.graphs.values()])
        lower, upper = values + np.outer(ndtri(TAILS), errors)
        columns = {"value": values, "se": errors, "lower": np.maximum(lower, 0), "upper": upper}
        columns["random"] = np.tile(random, len(self.groups))
        return pd.DataFrame(columns, index).reset_index()

    @cached_property
    def contrasts(self) -> pd.DataFrame:
        """`a` minus `b`. 95% of the shuffles lie between `chance_lower` and `chance_upper`."""
        parts = []
        for dealt in self._shuffles:
            found = dealt.differences(self.associations, self.links)
            lower, upper = np.quantile(found[1:], TAILS, axis=0)
            columns = {"difference": found[0], "chance_lower": lower, "chance_upper": upper}
            parts.append(self._rows(dealt, measure=MEASURES, **columns, p=two_sided(found)))
        return _adjusted(parts)

    @cached_property
    def overall(self) -> pd.DataFrame:
        """Whether the associations differ at all, taking every pair of words together."""
        parts = [self._rows(dealt, p=[places.overall]) for dealt, places in self._places]
        return _adjusted(parts)

    @cached_property
    def link_tests(self) -> pd.DataFrame:
        """Each pair that five of the two groups' people said close together, linked or not."""
        parts, words = [], np.array(self.words, dtype=object)
        for dealt, places in self._places:
            source, target = words[self.associations.pairs[places.tested].T]
            in_a, in_b = self._of_groups[[dealt.a, dealt.b]][:, places.tested]
            columns = {"source": source, "target": target, "in_a": in_a, "in_b": in_b}
            parts.append(self._rows(dealt, **columns, z=places.link_z, p=places.link_p))
        return self._over_all_places(parts)

    @cached_property
    def word_tests(self) -> pd.DataFrame:
        """Each word's neighbourhood: all its associations together."""
        parts = [
            self._rows(dealt, word=self.words, z=places.word_z, p=places.word_p)
            for dealt, places in self._places
        ]
        return self._over_all_places(parts)

    @cached_property
    def settings(self) -> list["Networks"]:
        """This comparison, then the same with fewer and more words, and fewer and more links."""
        count, found = len(self.items), [self]
        counts = np.clip(np.rint(np.multiply(VARIED, count)), LEAST_WORDS, self.sample.most_words)
        for words in (int(own) for own in counts if own != count):
            items = self.sample.items(words)
            links = min(round(self.links * words / count), _most_links(words))
            own = Associations.of(self.sample.matched, items, self.prior)
            found.append(replace(self, items=items, links=links, associations=own))
        counts = np.clip(np.rint(np.multiply(VARIED, self.links)), count, _most_links(count))
        return found + [replace(self, links=int(own)) for own in counts if own != self.links]

    @property
    def sensitivity(self) -> pd.DataFrame:
        """The `contrasts` of each of the `settings`."""
        each = {(len(own.items), own.links): own.contrasts for own in self.settings}
        return stacked(each, "words", "links")

    @property
    def people(self) -> pd.DataFrame:
        """Each group's size, and its lists' mean number of different words before and after they
        were cut to the same lengths."""
        table = pd.DataFrame({"group": self.groups, "people": np.bincount(self._group)})
        for name, lists in (("", self.sample.lists), ("matched_", self.sample.matched)):
            lengths = pd.Series(lists.lengths - lists.repeats).groupby(lists.table["group"])
            table[f"{name}lists"] = table["group"].map(lengths.size())
            table[f"{name}length"] = table["group"].map(lengths.mean())
        return table

    def tables(self) -> dict[str, pd.DataFrame]:
        """The tables, by the names of their CSV files."""
        saying = people_saying(self.sample.matched)[:, self.items]
        return self._statistics() | network_tables(self.graphs, saying)

    def to_json(self) -> dict[str, Any]:
        about = {"simulated": self.sample.lists.log.simulated, "groups": records(self.people)}
        about |= {"reference": self.groups[self.reference], "words": self.words}
        about |= {"links": self.links, "shuffles": self.shuffles, "seed": self.seed}
        tables = {name: records(table) for name, table in self._statistics().items()}
        return about | tables | {"warnings": self.warnings}

    def _statistics(self) -> dict[str, pd.DataFrame]:
        names = "contrasts", "measures", "overall", "link_tests", "word_tests", "sensitivity"
        return {name: getattr(self, name) for name in names}

    @cached_property
    def _group(self) -> Integers:
        return group_of_people(self.sample.matched)

    @cached_property
    def _of_groups(self) -> Floats:
        return self.associations.of_groups(np.eye(len(self.groups))[:, self._group])

    @cached_property
    def _common_graph(self) -> "nx.Graph[int]":
        return graph_of(self.associations.common, self.associations.pairs, self.links)

    @property
    def _shuffles(self) -> list[Shuffles]:
        others = (g for g in range(len(self.groups)) if g != self.reference)
        return [Shuffles(self._group, g, self.reference, self.shuffles, self.seed) for g in others]

    @cached_property
    def _places(self) -> list[tuple[Shuffles, Places]]:
        return [(dealt, dealt.places(self.associations)) for dealt in self._shuffles]

    def _named(self, graph: "nx.Graph[int]") -> "nx.Graph[str]":
        return nx.relabel_nodes(graph, dict(enumerate(self.words)))

    def _rows(self, dealt: Shuffles, **columns: Any) -> pd.DataFrame:
        return pd.DataFrame({"a": self.groups[dealt.a], "b": self.groups[dealt.b], **columns})

    def _over_all_places(self, parts: list[pd.DataFrame]) -> pd.DataFrame:
        """Each p already allows for the other links and words, but not for the other groups."""
        table = pd.concat(parts).sort_values("p", kind="stable", ignore_index=True)
        adjusted = np.minimum(table.pop("p") * len(parts), 1)
        return table.assign(p_adjusted=adjusted, differs=adjusted <= LEVEL)


def _adjusted(parts: list[pd.DataFrame]) -> pd.DataFrame:
    table = pd.concat(parts, ignore_index=True)
    adjusted = holm(table["p"].to_numpy())
    return table.assign(p_adjusted=adjusted, differs=adjusted <= LEVEL)


def _most_links(words: int) -> int:
    """Half of all pairs."""
    return words * (words - 1) // 4


def _prior(source: Any, lists: Lists) -> ReferenceWords | None:
    if source is None:
        return None
    # This loads PyMC, which nothing else here needs.
    from ...models.lists.terms.norms import reference_words, suited_categories

    if prior := reference_words(source):
        suited_categories(prior, lists, "en")
    return prior

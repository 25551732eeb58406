"""The probability of people whom a fit has not seen, with their own parameters integrated out."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import log_expit, log_softmax, logsumexp

from ...data import Lists
from ...data.arrays import Floats, Integers
from ...inference import Fit
from ...models.lists import lengths
from ...models.lists.design import Design
from ...models.lists.links import LINKS
from ...models.lists.personal import OwnUrns
from ...models.lists.urns import Urns, each_draw, urns_of

# A person's own log λ and logit α, in SDs from their group's. Lengths are cheap, so get more nodes.
NODES = {"lambda": np.linspace(-8, 8, 161), "alpha": np.linspace(-5, 5, 41)}
# With visits or conditions, each node is tried with this many draws of the person's own changes.
OWN_CHANGES = 8
IMPORTANCE_SAMPLES, LEAST_SAMPLES = 512, 8
LEAST_NEW_WORDS = 200


@dataclass(frozen=True)
class Newcomers:
    """Lists in a fit's item numbers. A person's words that it never saw come after those."""

    padded: Integers
    design: Design
    # The responses that were fitted, which in a fold are fewer than the fit's data.
    known: Lists
    # The fit's items that were said just once, which stand for the words that nobody said.
    singletons: np.ndarray | None = None
    new_words: int = 0

    @classmethod
    def of(cls, known: Lists, lists: Lists, design: Design, fitted: Design) -> "Newcomers":
        """`known` holds the responses that were fitted, with design `fitted`."""
        counts = np.zeros((max(1, len(fitted.categories)), len(known.items)))
        np.add.at(counts, (fitted.category_index[known.list_index], known.codes), 1)
        codes = pd.Index(known.items).get_indexer(pd.Index(lists.items))[lists.codes]
        owner = lists.list_index
        is_new = (codes < 0) | (counts[design.category_index[owner], codes] == 0)
        new = pd.DataFrame({"person": design.subject_index[owner], "word": lists.codes})[is_new]
        order = new.groupby("person")["word"].transform(lambda words: pd.factorize(words)[0])
        codes[is_new] = len(known.items) + order.to_numpy(dtype=int)
        padded = lists.padded()
        padded[owner, lists.positions] = codes
        rarest = np.where(counts > 0, counts, np.inf).min(axis=1, keepdims=True)
        room = max(LEAST_NEW_WORDS, int(codes.max(initial=0)) + 1 - len(known.items))
        return cls(padded, design, known, counts == rarest, room)

    def unseen_share(self, shares: Floats) -> Floats:
        """For each urn, after Good and Turing: as much again as the words that were said once."""
        assert self.singletons is not None
        once = (shares * np.tile(self.singletons, (len(shares) // len(self.singletons), 1))).sum(1)
        return np.asarray(once / (1 + once))


@dataclass(frozen=True)
class Evidence:
    """Each array is draws × nodes × people, for `lambda` (lengths) and for `alpha` (items).

    `log_joint` is log p(the person's data, this node | the draw), and `own` the node's link value.
    """

    log_joint: dict[str, Floats]
    own: dict[str, Floats]
    # Draws × people: the link value of the group's median person with the same covariates.
    typical: dict[str, Floats]

    def by_draw(self, name: str) -> Floats:
        return np.asarray(logsumexp(self.log_joint[name], axis=1))

    def log_predictive(self, *names: str) -> Floats:
        """For each person, of their lengths (`lambda`), their items (`alpha`), or both."""
        total = np.sum([self.by_draw(name) for name in names], axis=0)
        return np.asarray(logsumexp(total, axis=0) - np.log(len(total)))


def evidence(fit: Fit, people: Newcomers, group: Integers, draws: int) -> Evidence:
    """`group` is the group to assume for each list."""
    spec, design, padded = fit.model, people.design, people.padded
    chosen = fit.spaced_draws(
        min(draws, fit.posterior.sizes["chain"] * fit.posterior.sizes["draw"])
    )
    count, rng = chosen.sizes["draw"], np.random.default_rng([fit.seed, 6])
    urn = group * max(1, len(design.categories)) + design.category_index
    membership = sparse.eye_array(len(design.subjects), format="csr")[design.subject_index]
    first = np.unique(design.subject_index, return_index=True)[1]
    own_urns = None
    if spec.personal_sizes:
        own_urns = OwnUrns.of(padded, design.subject_index, len(fit.data.items) + people.new_words)

    def of_items(urns: Urns, logits: Floats) -> Floats:
        gammas = log_expit(logits)
        if people.new_words:
            urns = urns.with_new_words(people.unseen_share(urns.shares), people.new_words)
        if own_urns is not None and urns.kappa is not None:
            shapes = urns.kappa[group[first], None] * own_urns.expected(urns.shares, urn[first])
            samples = max(LEAST_SAMPLES, IMPORTANCE_SAMPLES // count)
            return own_urns.log_marginal(shapes, gammas, rng, samples)
        tiled = np.tile(padded, (len(gammas), 1)), gammas.ravel(), np.tile(urn, len(gammas))
        return urns.log_probability(*tiled).reshape(gammas.shape) @ membership

    joints: dict[str, list[Floats]] = {name: [] for name in LINKS}
    owns: dict[str, list[Floats]] = {name: [] for name in LINKS}
    typicals: dict[str, list[Floats]] = {name: [] for name in LINKS}
    every_urns = urns_of(spec, people.known, chosen, people.new_words)
    for draw, urns in zip(each_draw(chosen), every_urns, strict=True):
        for name in LINKS:
            values, typical, own, log_weights = _nodes(name, draw, design, group, rng)
            if name == "alpha":
                found = of_items(urns, values)
            else:
                spread = draw["dispersion"][group] if "dispersion" in draw else None
                rates = np.exp(np.minimum(values, np.log(20 * padded.shape[1])))
                found = (
                    lengths.log_probability((padded >= 0).sum(axis=1), rates, spread) @ membership
                )
            joints[name].append(found + log_weights[:, None])
            typicals[name].append(typical @ membership / membership.sum(axis=0))
            owns[name].append(typicals[name][-1] + own[:, None])
    return Evidence(
        *({name: np.array(x) for name, x in part.items()} for part in (joints, owns, typicals))
    )


def _nodes(
    name: str, draw: dict[str, Floats], design: Design, group: Integers, rng: np.random.Generator
) -> tuple[Floats, Floats, Floats, Floats]:
    """The link value by node and list; each list's typical one; the nodes' offsets and weights."""
    if (link := LINKS[name].variable) not in draw:  # α = 1
        return np.full((1, len(group)), 700.0), np.zeros(len(group)), np.zeros(1), np.zeros(1)
    usual = draw[link][group]
    if design.covariates:
        usual = usual + design.matrix @ draw[f"slope_{name}"]
    z = NODES[name] if f"tau_{name}" in draw else np.zeros(1)
    # Shifting the grid from draw to draw keeps its steps out of the intervals.
    z = z + (rng.random() - 0.5) * np.ptp(z) / max(1, len(z) - 1)
    z = np.repeat(z, OWN_CHANGES if f"tau_change_{name}" in draw else 1)
    offsets = draw.get(f"tau_{name}", 0.0) * z
    values = usual + offsets[:, None]
    if design.levels:
        values = values + draw[f"change_{name}"][group, design.level_index]
    if f"category_{name}" in draw:
        values = values + draw[f"category_{name}"][design.category_index]
    if f"tau_change_{name}" in draw:
        own = rng.standard_normal((len(z), len(design.subjects), len(design.levels)))
        own = (own - own.mean(axis=-1, keepdims=True)) * draw[f"tau_change_{name}"] / np.sqrt(2)
        values = values + own[:, design.subject_index, design.level_index]
    return values, usual, offsets, log_softmax(-(z**2) / 2)

"""Expectation propagation (Minka, 2001) at given scales.

Each answer's likelihood is stood in for by a Gaussian *site*, exp(νᵀv − ½ vᵀTv), in its contrasts
v. A pass takes each site out in turn, and puts back the one that matches the moments. From empty
sites, the first pass is the learner's update.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numba import njit
from scipy import linalg

from ...data.arrays import Floats
from .closed_form import LinearForm
from .moments import Reply, contrasts, cubature, match

# Answers are gathered until they have so many contrasts, and then change the covariance together.
BLOCK = 48
MOST_PASSES = 30
# Passes end with one that moves no mean by this many SDs, and no SD by this share.
TOLERANCE = 0.02
# Contrasts can depend on one another, as where there are fewer features than options.
JITTER = 1e-9
# Under a very wide belief a likelihood is a step, whose moments the points give badly. So a first
# pass narrows any prior SD of θ to this.
WIDEST_START = 10.0

# For each block of answers, ν and the block-diagonal T.
type Sites = list[tuple[Floats, Floats]]


@dataclass(frozen=True)
class Propagated:
    mean: Floats
    covariance: Floats
    sites: Sites
    log_evidence: float
    converged: bool


class _Block:
    """Some answers. Their rows are built when needed, since all of them may not fit in memory."""

    def __init__(self, form: LinearForm, numbers: list[int]) -> None:
        self.form, self.replies = form, []
        mixes, items, leans = [], [], []
        places: list[int] = []
        is_label: list[bool] = []
        for number in numbers:
            answer = form.answers.answers[number]
            picks, labels, shown = answer.picks(), answer.labels(), len(answer.shown)
            options = shown + answer.has_neutral if picks else 0
            # The neutral point is the row of zeros under the identity.
            rows = np.vstack([np.eye(options, shown), np.eye(shown)[[at for at, _ in labels]]])
            mixes.append(mix := contrasts(rows, options))
            reply = Reply.of(len(rows), picks, [positive for _, positive in labels])
            self.replies.append((len(is_label), len(is_label) + len(mix), reply))
            items += [form.codes[item] for item in answer.shown]
            places += range(form.starts[number], form.starts[number + 1])
            is_label += [False] * (len(mix) - len(labels)) + [True] * len(labels)
            leans += [0] * (len(mix) - len(labels)) + [answer.lean] * len(labels)
        self.mix = linalg.block_diag(*mixes).astype(np.int8)
        self.items, self.places = np.array(items), np.array(places)
        self.leans, self.is_label = np.array(leans), np.array(is_label)

    def rows(self, label_scale: float) -> Floats:
        """v = rows · θ."""
        shown, attributes = self.form.by_item[self.items], self.form.design.attributes
        if attributes is not None:
            shown = np.hstack([shown, attributes[self.places]])
        rows = (self.mix * np.where(self.is_label, label_scale, 1.0)[:, None]) @ shown
        return np.column_stack([rows, self.leans]) if "lean" in self.form.widths else rows


class Propagation:
    """The answers of a `LinearForm`, in its order."""

    def __init__(self, form: LinearForm) -> None:
        self.form = form
        self.blocks = [_Block(form, numbers) for numbers in self._gathered()]

    def _gathered(self) -> Iterator[list[int]]:
        numbers, size = [], 0
        for number in self.form.order:
            numbers.append(number)
            size += len(self.form.answers.answers[number].shown)
            if size >= BLOCK:
                yield numbers
                numbers, size = [], 0
        if numbers:
            yield numbers

    def run(
        self, scales: dict[str, float], start: Sites | None = None, passes: int = MOST_PASSES
    ) -> Propagated:
        """Passes until the belief settles. The sites of nearby scales are a good `start`."""
        is_cold = start is None
        if start is None:
            start = [(np.zeros(len(b.mix)), np.zeros((len(b.mix),) * 2)) for b in self.blocks]
        sites, label_scale = list(start), scales.get("label_scale", 1.0)
        prior_mean, prior_sd = self.form.prior(scales)
        for turn in range(passes):
            is_narrowed = is_cold and turn == 0 and prior_sd.max() > WIDEST_START
            sd = np.minimum(prior_sd, WIDEST_START) if is_narrowed else prior_sd
            # Starting each pass from the sites keeps rounding errors from adding up.
            mean, covariance, log_evidence = self._combined(prior_mean, sd, label_scale, sites)
            old_mean, old_variance = mean.copy(), covariance.diagonal().copy()
            for k, block in enumerate(self.blocks):
                rows, (shift, precision) = block.rows(label_scale), sites[k]
                moved = rows @ covariance
                centre, spread = rows @ mean, moved @ rows.T
                sites[k] = shift.copy(), precision.copy()
                belief = centre.copy(), spread.copy()
                for first, last, reply in block.replies:
                    points = cubature(last - first)
                    log_evidence += revise(*belief, *sites[k], first, last, reply, points)
                gained = sites[k][1] - precision
                wanted = np.column_stack([sites[k][0] - shift - gained @ centre, gained])
                solved = np.linalg.solve(np.eye(len(rows)) + gained @ spread, wanted)
                mean += solved[:, 0] @ moved
                covariance -= moved.T @ (solved[:, 1:] @ moved)
            variance = covariance.diagonal()
            if not (variance.min() > 0 and np.isfinite(log_evidence)):
                raise np.linalg.LinAlgError("Rounding has left no covariance.")
            gaps = (mean - old_mean) / np.sqrt(variance), np.log(variance / old_variance) / 2
            if np.abs(gaps).max() < TOLERANCE and not is_narrowed:
                return Propagated(mean, covariance, sites, log_evidence, converged=True)
        return Propagated(mean, covariance, sites, log_evidence, converged=False)

    def _combined(
        self, mean: Floats, sd: Floats, label_scale: float, sites: Sites
    ) -> tuple[Floats, Floats, float]:
        """The mean, covariance and log integral of the prior times these sites."""
        score, precision, log_integral = np.zeros(len(sd)), np.eye(len(sd)), 0.0
        for block, (shift, own) in zip(self.blocks, sites, strict=True):
            rows = block.rows(label_scale)
            centre, rows = rows @ mean, rows * sd
            log_integral += float(centre @ (shift - own @ centre / 2))
            score += (shift - own @ centre) @ rows
            precision += rows.T @ (own @ rows)
        root = np.linalg.cholesky(precision)
        inverse = linalg.lapack.dtrtri(root, lower=1)[0]
        covariance = inverse.T @ inverse
        step = covariance @ score
        log_integral += score @ step / 2 - np.log(root.diagonal()).sum()
        return mean + sd * step, covariance * np.outer(sd, sd), float(log_integral)

    def slopes(self, scales: dict[str, float], found: Propagated) -> tuple[Floats, float]:
        """The gradient of the log evidence, in the log of each prior SD and in log W.

        The evidence is stationary in settled sites, so they can be held still.
        """
        mean, sd = self.form.prior(scales)
        by_sd = ((found.mean - mean) ** 2 + found.covariance.diagonal()) / sd**2 - 1
        by_label = 0.0
        for block, (shift, precision) in zip(self.blocks, found.sites, strict=True):
            if "label_scale" in scales and block.is_label.any():
                rows = block.rows(scales["label_scale"])
                change, weighted = rows - block.rows(0.0), precision @ rows
                by_label += float((shift - weighted @ found.mean) @ (change @ found.mean))
                by_label -= ((weighted @ found.covariance) * change).sum()
        return by_sd, by_label


@njit(cache=True)  # type: ignore[untyped-decorator]
def revise(
    mean: Floats,
    covariance: Floats,
    shifts: Floats,
    precisions: Floats,
    first: int,
    last: int,
    reply: Reply,
    points: Floats,
) -> float:
    """Replace one site of a block, and update the belief about the block's later contrasts.

    Returns the reply's log probability without its site, less the old site's log integral.
    """
    size, identity = last - first, np.eye(last - first)
    centre, spread = mean[first:last].copy(), covariance[first:last, first:last].copy()
    shift, precision = shifts[first:last].copy(), precisions[first:last, first:last].copy()

    widening = np.linalg.inv(identity - spread @ precision)
    offset, cavity = widening @ (centre - spread @ shift), widening @ spread
    score = shift - precision @ offset
    old = offset @ (shift + score) / 2 + score @ spread @ score / 2
    old -= np.linalg.slogdet(widening)[1] / 2

    cavity = (cavity + cavity.T) / 2 + identity * (JITTER * np.trace(cavity) + 1e-14)
    loadings = np.ascontiguousarray(np.linalg.cholesky(cavity))
    log_p, found, gained = match(offset, loadings, reply, points)
    inverse = np.linalg.inv(loadings)
    new_precision = inverse.T @ gained @ inverse
    new_shift = inverse.T @ (found + gained @ found) + new_precision @ offset

    change = new_precision - precision
    damping = np.linalg.inv(identity + change @ spread)
    later = covariance[first:last, last:].copy()
    step, fall = damping @ (new_shift - shift - change @ centre), damping @ change @ later
    for k in range(size):
        shifts[first + k] = new_shift[k]
        for j in range(size):
            precisions[first + k, first + j] = (new_precision[k, j] + new_precision[j, k]) / 2
        for i in range(len(mean) - last):
            mean[last + i] += later[k, i] * step[k]
            for j in range(len(mean) - last):
                covariance[last + i, last + j] -= later[k, i] * fall[k, j]
    return float(log_p - old)

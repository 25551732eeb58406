"""Cluster-robust intervals, for parameters that the model gives only to whole groups.

The likelihood takes a group's people to be alike in η or in the spread of sizes, so every response
counts as new evidence. How far each person's lists would move it shows whether they are.
This is the sandwich variance, clustered by person (Liang & Zeger, 1986).
"""

from dataclasses import dataclass

import numpy as np
import xarray as xr
from scipy import special, stats

from ...data.arrays import Floats
from ...models.draws import Draw, each_draw
from ...models.lists.predict import Predictions
from ...models.lists.terms.sizes import SPREAD
from ..intervals import TAILS, flat, summarise

DRAWS = 8
# The step of the finite differences, in posterior SDs.
STEP = 0.05
MOST_WIDENING = 20


@dataclass(frozen=True)
class BetweenPeople:
    """For each group: its parameter's variance, as its people's lists show it."""

    variance: Floats
    people: Floats

    @classmethod
    def of(cls, fitted: Predictions, posterior: xr.Dataset, name: str) -> "BetweenPeople":
        design, step = fitted.design, STEP * flat(posterior[name]).std(axis=0).min() or STEP
        spaced = slice(None, None, max(1, posterior.sizes["draw"] // DRAWS))
        draws = list(each_draw(posterior.isel(chain=[0], draw=spaced)))
        if name == SPREAD.name:
            # A group's own sizes, and the noise in a draw's, take up part of how its people differ.
            logs = np.log(flat(posterior["sizes"][:, ::DRAWS]) + 1e-300).mean(axis=(0, 1))
            shared = np.broadcast_to(np.exp(logs), draws[0]["sizes"].shape)
            draws = [draw | {"sizes": shared} for draw in draws]
        below, at, above = np.mean(
            [
                [fitted.with_shared_sizes(_moved(draw, name, h)) for h in (-step, 0, step)]
                for draw in draws
            ],
            axis=0,
        )
        of_lists = (above - below) / (2 * step), (2 * at - above - below) / step**2
        rows = []
        for group in range(len(design.groups)):
            own = design.group_index == group
            slope, information = design.take(own).total(np.array(of_lists)[:, own])
            total = max(information.sum(), 1e-12)
            left = slope - information * slope.sum() / total
            unexplained = np.maximum(1 - information / total, 0.01)
            rows.append([(left**2 / unexplained).sum() / total**2, len(slope)])
        return cls(*np.transpose(rows))

    def interval(self, draws: Floats, a: int, b: int) -> list[float]:
        """The mean and bounds of a difference between two groups, with both groups' variance added.

        That counts the lists' sampling noise twice. But the words' sizes were learned from the same
        people, which hides a part of their differences, and with less the claims are too many.
        """
        found, pair = summarise(draws), [a, b]
        variance = draws.var() + self.variance[pair].sum()
        with np.errstate(divide="ignore", invalid="ignore"):
            freedom = variance**2 / (self.variance**2 / (self.people - 1))[pair].sum()
            reach = stats.t.ppf(TAILS[1], freedom) / special.ndtri(TAILS[1])
            factor = reach * np.sqrt(variance / draws.var())
        # Where the lists say next to nothing of the parameter, there is no interval to give.
        factor = factor if factor < MOST_WIDENING else np.nan
        return [found["mean"] + factor * (end - found["mean"]) for end in found.values()]


def _moved(draw: Draw, name: str, step: float) -> Draw:
    if name != SPREAD.name:
        return {**draw, name: draw[name] + step}
    sizes = draw["sizes"] ** np.exp(step)
    return {**draw, "sizes": sizes / sizes.sum(axis=-1, keepdims=True)}

"""Favourites: a word that someone has said comes more readily to them, by 1 / κ each time.

If a person's shares are Dirichlet(κ w), this is their exact predictive at α = 1, and within one
list at α = 0. Between those it is the model's definition.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from ...parameters import Parameter
from ...priors import Prior
from ..inputs import Inputs
from .part import Part

# With a list each, κ and α trade off. It is these priors' width that keeps α's interval honest.
KAPPA = Parameter(
    "kappa",
    Prior("Normal", 5, 1.5),
    "Likeness to the group (κ)",
    per="person",
    link="log",
    more="less reliance on favourite words",
    less="more reliance on favourite words",
    symbol="κ",
    topic="reliance on favourite words",
    explanation="κ (kappa) is how closely someone keeps to their group’s words. The smaller it is, "
    "the more they have favourites of their own.",
    decimals=0,
    widths=(1, 1, 1.5, 0, 1),
    across_categories=False,
)


class Favourites(Part):
    """If κ `is_own`, each person has one. It may differ between tasks, but not between visits."""

    factor = "(1 + n_i / (κ s_i))"
    equations = ("n_i counts word i in this list and the person’s earlier ones of its category",)
    plainly = (
        "People also have favourite words. Each time that someone says a word, its ball grows a "
        "little for them, in this list and their later ones. The smaller κ (kappa) is, the more."
    )

    def __init__(self, is_own: bool, is_reported: bool, has_tasks: bool) -> None:
        tau, slope, task, own_change, category = KAPPA.widths
        self.kappa = replace(
            KAPPA, widths=(tau * is_own, slope, task * has_tasks, own_change, category)
        )
        self.parameters, self.is_own = [self.kappa], is_own
        self.needs_people = is_reported
        self.unreported = () if is_reported else (KAPPA.name,)
        self.sentence = (
            "Participants had favourite words: each use of a word added 1/κ to its accessibility "
            "for them, before any multiplication by α and in their later lists of that category."
        )

    def declare(self, inputs: Inputs) -> Any:
        """Each list's κ."""
        inputs.declare(self.kappa)
        return inputs.natural_for_each_list(self.kappa)

    def cautions(self, inputs: Inputs) -> Iterator[str]:
        if self.is_own and len(inputs.lists) < 1.5 * len(set(inputs.design.owner_index)):
            where = " in a category" if inputs.design.categories else ""
            yield (
                f"Most people have one list{where}, which says little of their κ: favourites and a "
                "tendency to repeat both make repeats. To measure κ, collect several lists from "
                "each person."
            )

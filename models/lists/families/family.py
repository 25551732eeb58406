"""`Family`: the term that decides how a word follows the last ones, and so owns the likelihood."""

from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np

from ....data import Lists
from ....data.arrays import Floats, Integers
from ...regression.design import Design
from ..options import Options
from ..terms.part import Part
from ..urns import Urns


class Family(Part):
    """It is made from the options and its `features`. Their defaults bring every term into play."""

    distribution: ClassVar[Any]
    # Whether words cue others, and whether it learns which do.
    has_cues: ClassVar[bool] = True
    has_network: bool = False
    # How many of the commonest words that network links, unless it is all of them.
    linked_items: int | None = None
    # What the similarity is, if one alone does its cueing.
    similarity: str | None = None
    # Whether what it knows of words depends on their language.
    needs_language: ClassVar[bool] = False
    # Whether users' terms can be added to it.
    takes_terms: ClassVar[bool] = True

    def __init__(self, options: Options) -> None:
        self.terms: list[Part] = [self]

    @classmethod
    def preset(cls, options: Options) -> str | None:
        """The name of the preset that these options are nearest, if they choose this family."""
        raise NotImplementedError

    @classmethod
    def check(cls, options: Options) -> None:
        """Refuse its own options where they make no sense, whichever family is chosen."""

    @classmethod
    def prepare(cls, options: Options, lists: Lists) -> Lists:
        """The lists with whatever it needs to know of their words."""
        return lists

    @classmethod
    def features(cls, options: Options, lists: Lists, design: Design) -> dict[str, Any]:
        """What it needs to know of these lists, as keywords for its constructor."""
        return {}

    @classmethod
    def every_term(cls, options: Options) -> list[Part]:
        """With these options, all that it could bring into a model."""
        return cls(options).terms

    def urns(self, draw: Mapping[str, Floats], lists: Lists, **sizes: Any) -> Urns:
        """One draw's, given the fields that all `Urns` have. `lists` are those that were fitted."""
        raise NotImplementedError

    def linked_pairs(self, lists: Lists) -> Integers:
        """The pairs of items that have a learned `association`."""
        return np.empty((0, 2), np.int64)

    def cue_similarity(self, lists: Lists) -> Floats | None:
        """The similarity on which its clusters rest, if it has clusters."""
        return None

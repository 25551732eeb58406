"""The family in which no word cues another."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from .....data import Lists
from .....data.arrays import Floats
from ...options import Options
from ...urns import Urns
from ..family import Family
from .distribution import SwirlList, SwirlListRV


@dataclass(frozen=True, kw_only=True)
class PlainUrns(Urns):
    variable = SwirlListRV


class Urn(Family):
    distribution, has_cues = SwirlList, False

    @classmethod
    def preset(cls, options: Options) -> str:
        if options.personal_sizes:
            return "personal"
        return (
            "hierarchical" if options.by_person else "swirl" if options.discount else "independent"
        )

    def urns(self, draw: Mapping[str, Floats], lists: Lists, **sizes: Any) -> Urns:
        return PlainUrns(**sizes)

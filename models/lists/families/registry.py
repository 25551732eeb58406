"""Every family. A specification belongs to the first that has a preset for its options."""

from ..options import Options
from .cued.family import Cued
from .family import Family
from .foraging.family import Foraging
from .urn.family import Urn

FAMILIES: tuple[type[Family], ...] = (Foraging, Cued, Urn)


def family_of(options: Options) -> type[Family]:
    return next(family for family in FAMILIES if family.preset(options))

"""A user's own model, registered as notebook 7 shows."""

import pytest

from swirlmc.data import SwirlError, read_lists
from swirlmc.inference import fit, load
from swirlmc.models import Swirl
from swirlmc.models.specification import SPECIFICATIONS, register


class Mine(Swirl):
    kind = "mine"


def test_a_saved_fit_loads_only_once_its_model_is_registered(tmp_path):
    lists = read_lists([["dog", "cat", "dog"], ["cat", "emu", "dog"], ["emu", "dog"]])
    fit(Mine(), lists, "mle").save(tmp_path / "fit.nc")
    with pytest.raises(SwirlError, match="'mine', which is not registered"):
        load(tmp_path / "fit.nc")
    try:
        register(Mine)
        again = register(type("Again", (Mine,), {}))
        assert type(load(tmp_path / "fit.nc").model) is again
    finally:
        del SPECIFICATIONS["mine"]


def test_a_built_in_kind_cannot_be_replaced():
    with pytest.raises(SwirlError, match="Give Careless a `kind` of its own"):
        register(type("Careless", (Swirl,), {}))
    assert SPECIFICATIONS[Swirl.kind] is Swirl

"""Which options of a list model go together."""

from collections import Counter

from ...data import SwirlError
from .families.registry import FAMILIES
from .options import FAVOURITES, Options
from .penalties import PENALTIES
from .structure import with_every_term

MOST_LAGS = 10
# Variables and dimensions that are no term's parameter, and whose names are taken all the same.
RESERVED = {"sizes", "beta", "gamma", "spread", "association", "length", "responses", "choice"}
RESERVED |= {"list", "position", "item", "group", "category", "subject", "level"}
RESERVED |= {"covariate", "edge", "chain", "draw", *PENALTIES}


def check_options(model: Options) -> None:
    _check_combinations(model)
    for family in FAMILIES:
        family.check(model)
    _check_values(model)
    _check_own_terms(model)


def _check_combinations(model: Options) -> None:
    if (model.group_sizes or model.group_spread) and not model.by_group:
        raise SwirlError("group_sizes and group_spread need by_group.")
    if model.network_items is not None and not (model.has_network and model.network_items >= 2):
        raise SwirlError(
            "--network-items needs the model 'network' or the cue 'associations', and 2 items or "
            "more."
        )
    if model.prior_from is not None and {"beta0", "tau1"} & set(model.priors):
        raise SwirlError(
            "--prior-from and the priors beta0 and tau1 set the same thing. Give one of them."
        )
    if model.correlated and not model.by_person:
        raise SwirlError("correlated needs by_person.")


def _check_values(model: Options) -> None:
    own = (p.name for term in model.terms for p in term.parameters)
    known = [FAVOURITES, "spread", "eta", "strength", "kappa", *own]
    if unknown := [name for name in model.alike if name not in known]:
        raise SwirlError(f"`alike` cannot take '{unknown[0]}'. Choose from: {', '.join(known)}.")
    if model.lags not in range(1, MOST_LAGS + 1):
        raise SwirlError(f"--lags must be from 1 to {MOST_LAGS}.")
    if model.lengths not in ("poisson", "flexible"):
        raise SwirlError("--lengths must be poisson or flexible.")


def _check_own_terms(model: Options) -> None:
    names = Counter(p.name for term in model.terms for p in term.parameters)
    names.update(f"the term {term.name}" for term in model.terms)
    # A term may use the names of a family that it never meets.
    built_in = with_every_term(families=[one for one in FAMILIES if one.takes_terms])
    taken = RESERVED | {*built_in.slots, *built_in.measures}
    if clashes := [name for name, count in names.items() if count > 1 or name in taken]:
        raise SwirlError(f"The name of {clashes[0]} is taken already. Choose another.")

"""Reading a formula, such as "group * score + age". It is parsed, and never evaluated."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations

from ...data import SwirlError
from ...data.text import normalise_word

GROUP = "group"
MOST_FACTORS, MOST_PRODUCTS = 2, 10
HOW = (
    'A formula joins columns with +, * and :, as in "group * score + age". Put backticks around a '
    "name that has a space or a hyphen."
)
# What people bring from R, and what to do here.
REMEDIES = {
    r"\|": "Each person has their own effects already, so leave out terms such as (1 | subject).",
    r"\w.*~": "It predicts every person-level parameter, so leave out what stands before ~.",
    r"\b(C|factor)\(": "Name the column alone, and pass it as --categorical too.",
    r"\w\(": "It takes no functions. Add a column with those values to your file.",
    r"[-^/{%.]\s|[-^/{%]|\*\*|(^|[\s+])0": HOW,
}


@dataclass(frozen=True)
class Formula:
    """`columns` are those that it names, other than the groups. `terms` hold normalised names.

    An interaction brings in all its lower-order terms. Without them, its slope would depend on
    where each covariate's zero lies.
    """

    columns: tuple[str, ...] = ()
    terms: frozenset[frozenset[str]] = frozenset()

    def has(self, *names: str) -> bool:
        return frozenset(map(normalise_word, names)) in self.terms


def with_formula_columns(
    names: Sequence[str], formula: Formula, taken: Sequence[str] = ()
) -> tuple[str, ...]:
    """These covariates, then any other that the formula names and that is not `taken`."""
    known = set(map(normalise_word, [*names, *taken]))
    return tuple(
        dict.fromkeys([*names, *(x for x in formula.columns if normalise_word(x) not in known)])
    )


@lru_cache(64)
def read_formula(text: str) -> Formula:
    if not text.strip():
        return Formula()
    from formulaic.errors import FormulaicError
    from formulaic.parser import DefaultFormulaParser

    def refusal(remedy: str) -> SwirlError:
        return SwirlError(f"The formula '{text}' cannot be used. {remedy}")

    bare = re.sub(r"`[^`]*`", "x", text)
    for pattern, remedy in REMEDIES.items():
        if re.search(pattern, bare):
            raise refusal(remedy)
    if bare.count("*") > MOST_PRODUCTS:
        raise refusal(f"It may have * up to {MOST_PRODUCTS} times.")
    try:
        parsed = DefaultFormulaParser().get_terms(text.strip().removeprefix("~")).root
    except (FormulaicError, AttributeError):
        raise refusal(HOW) from None
    named = [[factor.expr for factor in term.factors] for term in parsed if str(term) != "1"]
    terms = [set(map(normalise_word, names)) for names in named]
    if any(len(term - {GROUP}) > MOST_FACTORS for term in terms):
        raise refusal(f"An interaction may have the groups and up to {MOST_FACTORS} other columns.")
    columns = {
        normalise_word(name): name
        for names in named
        for name in names
        if normalise_word(name) != GROUP
    }
    parts = (part for term in terms for n in range(len(term)) for part in combinations(term, n + 1))
    return Formula(tuple(columns.values()), frozenset(map(frozenset, parts)))

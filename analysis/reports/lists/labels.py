"""What the quantities of the list models are called in reports."""

from ....models.lists.design import WHOLE_SAMPLE
from ..formats import Row

NAMES = {
    "lambda": "Words per list (λ)",
    "distinct_words": "Distinct words per list",
    "repeats": "Repeats per list",
    "alpha": "Tendency to repeat (α)",
    "eta": "Pull to similar words (η)",
    "strength": "Strength of the network",
    "kappa": "Likeness to the group (κ)",
    "dispersion": "Dispersion of length",
}
DECIMALS = {"lambda": 1, "distinct_words": 1, "repeats": 2, "alpha": 3}
DECIMALS |= {"eta": 2, "strength": 2, "kappa": 0, "dispersion": 2}
SYMBOLS = {"lambda": "λ", "alpha": "α"}
LINK_NAMES = {"lambda": "log λ", "alpha": "logit α", "eta": "η"}


def category_name(category: str) -> str:
    """A lone 'a' would read as a word, and 'A' as a letter task or a condition."""
    return category.upper() if len(category) == 1 else category


def effect_name(row: Row) -> str:
    """'SZ − HC', 'SZ: post − pre' or 'age: 70 − 60'."""
    difference = f"{row['a']} − {row['b']}"
    if row["kind"] == "estimate":
        return "Whole sample"
    if row["kind"] == "change_contrast":
        return f"{difference}: change {row['within']}"
    if row["kind"] == "slope":
        return f"{row['within']}: {row['a']} vs {row['b']}"
    return difference if row["within"] in ("", WHOLE_SAMPLE) else f"{row['within']}: {difference}"

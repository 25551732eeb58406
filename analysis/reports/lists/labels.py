"""What the quantities of the list models are called in reports."""

from ....models.lists.design import WHOLE_SAMPLE
from ..formats import Row

WITH_PERSONAL = "α, with personal vocabularies"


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

"""What the quantities of the list models are called in reports."""

from ....models.lists.design import WHOLE_SAMPLE
from ..formats import Row


def check_name(parameter: str) -> str:
    """What the second estimate of an effect allows for."""
    return (
        "with personal vocabularies" if parameter == "alpha" else "with differences between people"
    )


def category_name(category: str) -> str:
    """A lone 'a' would read as a word, and 'A' as a letter task or a condition."""
    return category.upper() if len(category) == 1 else category


def effect_name(row: Row) -> str:
    """'SZ − HC', 'SZ: post − pre' or 'age: 70 − 60'."""
    difference = f"{row['a']} − {row['b']}"
    among = f" in {row['group']}" if row.get("group") else ""
    if row["kind"] == "estimate":
        return "Whole sample"
    if row["kind"] == "change_contrast":
        return f"{difference}: change {row['within']}"
    if row["kind"] == "slope":
        return f"{row['within']}{among}: {row['a']} vs {row['b']}"
    if row["kind"] in ("interaction", "slope_change"):
        return f"{row['within']}{among}"
    return difference if row["within"] in ("", WHOLE_SAMPLE) else f"{row['within']}: {difference}"

"""When two pieces of text are the same word, name or number."""

import re
import unicodedata
from collections.abc import Callable, Container, Iterable

import numpy as np
import pandas as pd

ERROR_VALUES = frozenset(
    {"#n/a", "#ref!", "#value!", "#name?", "#div/0!", "#num!", "#null!", "#spill!"}
)
MISSING_WORDS = ERROR_VALUES | {"", "na", "n/a", "nan", "null", "<na>", ".", "-", "?"}
_INVISIBLE = dict.fromkeys(map(ord, "\u200b\u200e\u200f\u2060\ufeff\u00ad"))


def tidy(text: str) -> str:
    """One Unicode form, with underscores as spaces and no stray spaces."""
    text = unicodedata.normalize("NFKC", text).translate(_INVISIBLE)
    return " ".join(text.replace("_", " ").split())


def normalise_word(text: str) -> str:
    """The form in which two responses count as the same item."""
    return unicodedata.normalize("NFC", tidy(text).casefold())


def compact(text: str) -> str:
    """A word as SNAFU's files hold it: without spaces, hyphens or apostrophes."""
    return re.sub(r"[\s\-‐–'’]", "", normalise_word(text))


def name_key(text: str) -> str:
    """A column's name without case or punctuation: 'Subject ID' and 'subject_id' agree."""
    return re.sub(r"[\W_]", "", normalise_word(text))


def natural_key(text: str) -> list[tuple[int, str]]:
    """Sorts 'visit 2' before 'visit 10'."""
    parts = re.findall(r"[0-9]+|[^0-9]+", normalise_word(text))
    return [(int(part), "") if re.match("[0-9]", part) else (-1, part) for part in parts]


def map_distinct[T](values: pd.Series, function: Callable[[str], T]) -> pd.Series:
    """`values.map(function)`, calling it once for each distinct value."""
    codes, distinct = pd.factorize(values)
    results = pd.Series([function(value) for value in distinct], dtype=None if len(codes) else str)
    results.name = values.name
    return results.iloc[codes].set_axis(values.index)


def where(values: pd.Series, test: Callable[[str], object]) -> pd.Series:
    """Which values pass a test, which is made once for each distinct value."""
    codes, distinct = pd.factorize(values)
    passes = np.array([bool(test(value)) for value in distinct], dtype=bool)
    return pd.Series(passes[codes], values.index)


def unify(values: pd.Series, key: Callable[[str], str] = normalise_word) -> pd.Series:
    """Give values that share a key their most common spelling."""
    spelling: dict[str, str] = {}
    for value in values.value_counts(sort=False).sort_values(ascending=False, kind="stable").index:
        spelling.setdefault(key(value), value)
    return map_distinct(values, lambda value: spelling[key(value)])


def blank_missing(values: pd.Series) -> pd.Series:
    """Empty the cells that say 'no value'. Never for responses: nan is a bread."""
    return map_distinct(values, lambda cell: "" if normalise_word(cell) in MISSING_WORDS else cell)


def to_numbers(values: pd.Series) -> pd.Series:
    """Numbers written with a decimal point or a decimal comma. Anything else is NaN."""
    text = values.astype(str).str.replace(",", ".").str.replace("−", "-")
    numbers = pd.to_numeric(text, errors="coerce").astype(float)
    wide = numbers.isna().to_numpy(copy=True)
    wide[wide] = text[wide].str.contains("[０-９]")
    if wide.any():
        numbers[wide] = pd.to_numeric(text[wide].str.normalize("NFKC"), errors="coerce").to_numpy()
    return numbers.where(np.isfinite(numbers))


def unclear_commas(values: pd.Series) -> pd.Series:
    """Cells such as '1,200', where no other cell shows the comma to be a decimal one."""
    thousands = values.str.fullmatch(r"-?[1-9]\d{0,2},\d{3}")
    return thousands & bool((thousands == values.str.contains(",")).all())


def mostly_numbers(values: pd.Series) -> bool:
    """Whether most of a column's first filled cells are numbers."""
    filled = blank_missing(values[values != ""].head(2000))
    filled = filled[filled != ""]
    return len(filled) > 0 and bool(to_numbers(filled).notna().mean() > 0.5)


def find_name(names: Iterable[str], wanted: str) -> str | None:
    """The name that the user means, whatever its case and punctuation."""
    names = list(names)
    if wanted in names:
        return wanted
    return next((name for name in names if name_key(name) == name_key(wanted) != ""), None)


def in_tiers(columns: Iterable[str], tiers: Iterable[Container[str]]) -> list[list[str]]:
    """The columns named in each tier of usual names. A second 'label' arrives as 'label (2)'."""
    keys = {name: name_key(re.sub(r" \(\d+\)$", "", name)) for name in columns}
    return [[name for name, key in keys.items() if key in tier] for tier in tiers]


def numbered_families(columns: list[str]) -> dict[str, dict[int, str]]:
    """Columns such as Response_01, Response_02, by their stem and number."""
    families: dict[str, dict[int, str]] = {}
    for name in columns:
        if match := re.fullmatch(r"(.*?)[\W_]*(\d+)(?:_TEXT|\))?", name):
            stem = match[1].strip().lower()
            if stem != "column" and int(match[2]) not in families.setdefault(stem, {}):
                families[stem][int(match[2])] = name
    return {stem: dict(sorted(family.items())) for stem, family in families.items() if family}


def split_names(names: str | Iterable[str]) -> tuple[str, ...]:
    """'a, b' or ['a', 'b'], as ('a', 'b'). A name with a comma goes in double quotes."""
    if isinstance(names, str):
        names = map("".join, re.findall(r'\s*"([^"]*,[^"]*)"\s*(?:,|$)|([^,]+)', names))
    return tuple(filter(None, (str(name).strip() for name in names)))


def joined_names(names: Iterable[str]) -> str:
    """What `split_names` takes apart."""
    return ",".join(f'"{name}"' if "," in name else name for name in names)

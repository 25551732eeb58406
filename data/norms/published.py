"""A table of published norms: means, SDs and sample sizes, by bands of age, education or sex."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import pandas as pd

from ..errors import SwirlError, some
from ..lists.dataset import Lists
from ..log import ReadingMessages, Unread
from ..tables import Table, TableSource, read_table
from ..text import find_name, name_key, normalise_word, to_numbers, unify
from ..unread import account, skip, unread_note
from .bands import EVERYONE, SEXES, Band

STATISTICS = dict.fromkeys(["mean", "m", "average"], "mean") | {"n": "n"}
STATISTICS |= dict.fromkeys(["sd", "std", "stdev"], "sd")
PHRASES = {r"standard deviation|s\.d\.?|std\.? ?dev\w*": "sd", r"sample size": "n"}
BANDED = {"age": "age", "ages": "age", "sex": "sex", "gender": "sex"}
BANDED |= dict.fromkeys(["education", "edu", "educ", "schooling"], "education")
# Words that may go with those, as in "Age group" or "Years of education".
BESIDE = frozenset({"group", "band", "range", "level", "years", "year", "yrs", "y", "of", "in"})
SCORE_COLUMNS = frozenset({"score", "measure", "variable"})
CATEGORY_COLUMNS = frozenset({"category", "task", "test", "letter", "letters"})
# How the words in a heading start that name a score.
SCORE_WORDS = dict.fromkeys(["perseverat", "repetit", "repeat"], "perseverations")
SCORE_WORDS |= {"intrusion": "intrusions", "correct": "correct"}
# The same for words that could name several scores.
UNCLEAR_WORDS = ("switch", "cluster", "error")
# Words in a heading that name neither a score nor a category.
FILLER_WORDS = frozenset(
    {"total", "words", "score", "raw", "number", "no", "of", "named", "fluency"}
)
FILLER_WORDS |= {"responses", "errors", "category", "letter", "letters", "value", "values"}
# Words in the heading of a column that describes a row's people or scores, and does not pick them.
DESCRIPTIVE = re.compile(
    r"n|mean|sd|median|mdn|min(imum)?|max(imum)?|range|iqr|sem?|ci|skew\w*|kurt\w*|p?\d+(th|st|nd)?"
    r"|\w*centiles?|cut\w*|(fe)?males?|(wo)?men|m|off"
)


@dataclass(frozen=True)
class Norm:
    """One score of one band. `bands` go by the variable that each is of."""

    row: int
    score: str
    category: str
    bands: Mapping[str, Band]
    mean: float
    sd: float
    n: int

    @property
    def band(self) -> str:
        return ", ".join(f"{name} {band.text}" for name, band in self.bands.items()) or "everyone"

    def is_total_of(self, other: "Norm") -> bool:
        """Whether this row pools the other with more, as a paper's row of totals does."""
        ours, theirs = ({(k, b.key) for k, b in x.bands.items()} for x in (self, other))
        return (self.score, self.category) == (other.score, other.category) and ours < theirs


@dataclass(frozen=True)
class PublishedNorms:
    name: str
    norms: Sequence[Norm]
    notes: Sequence[str]
    unread: Sequence[Unread] = ()


def variable_of(column: str) -> str | None:
    """'Years of education' is education, and 'Sex (M/F)' is sex."""
    words = set(_words(re.sub(r"\(.*\)", "", column))) - BESIDE
    return BANDED.get(words.pop()) if len(words) == 1 else None


def column_for(lists: Lists, name: str) -> str | None:
    """The lists' column for a variable, which may be 'Age (years)' for 'age'."""
    columns, meant = list(map(str, lists.variables.columns)), variable_of(name)
    others = (column for column in columns if meant and variable_of(column) == meant)
    return find_name(columns, name) or next(others, None)


def read_published(
    source: TableSource, scores: Collection[str], variables: Collection[str], sheet: str | None
) -> PublishedNorms:
    """`scores` are those that a table may name. A column named as one of the people's `variables`
    holds bands, as do those of age, education and sex."""
    try:
        whole = read_table(source, sheet=sheet)
    except SwirlError as error:
        message = re.sub(r"--sheet\b.*", "--table-sheet.", error.for_commands)
        raise SwirlError(message) from error
    table, messages = whole.without_comments(), ReadingMessages()
    body, header = _below_header(table)
    every = body
    columns = list(body.columns)
    labels = [name for name in columns if name_key(name) in SCORE_COLUMNS | CATEGORY_COLUMNS]
    banded = {
        name: variable_of(name) or str(find_name(variables, name))
        for name in columns
        if name not in labels and (variable_of(name) or find_name(variables, name))
    }
    if len(set(banded.values())) < len(banded):
        raise table.error(f"two of the columns {some(banded)} hold the same variable. Keep one.")
    headings = [name for name in columns if name in (*labels, *banded)]
    others = [name for name in columns if name not in {*headings, *_counts_by_sex(columns)}]
    blocks = _blocks(table, others)
    used = {column for block in blocks.values() for column in block.values()}
    body, sections = _with_headings_repeated(table, body, headings, used)
    for name in (name for name in others if name not in used):
        _refuse_unused_label(table, name, body[name])

    norms = []
    for row, cells in body.iterrows():
        bands = {variable: _band(table, cells[name], row) for name, variable in banded.items()}
        bands = {variable: band for variable, band in bands.items() if not band.is_everyone}
        named = [(cells[name], name_key(name) in SCORE_COLUMNS) for name in labels]
        for stem, block in blocks.items():
            titles = [(sections[row], False), (stem, False), *named]  # type: ignore[call-overload]
            score, category, sex = _meaning(table, titles, scores, row)
            if numbers := _numbers(table, cells, block, row):
                norms.append(Norm(int(str(row)), score, category, bands | sex, *numbers))
    if not norms:
        raise table.error("there are no rows of norms under the header.")
    categories = list(dict.fromkeys(norm.category for norm in norms if norm.category))
    if categories and all(len(name) == 1 for name in categories):
        # Beside F, A and S, a total is of those letters.
        norms = [replace(norm, category=norm.category or "".join(categories)) for norm in norms]
    kept = [norm for norm in norms if not any(map(norm.is_total_of, norms))]
    skip(whole.cells.index.difference(table.cells.index), "comments", messages)
    skip(every.index, "no mean", messages)
    skip((norm.row for norm in norms), "they pool narrower bands", messages)
    # A section's heading is read if a row under it is.
    rows = [norm.row for norm in kept]
    rows += list(sections.index[(sections == every.iloc[:, 0]) & sections.isin(sections[rows])])
    read = {*used, *headings, columns[0]} if (sections != "").any() else {*used, *headings}
    unread = account(whole, every, pd.Index(rows), read, messages, header=header)
    return PublishedNorms(
        table.name, kept, [f"{table.name}: {x}" for x in unread_note(unread, 30)], unread
    )


def _below_header(table: Table) -> tuple[pd.DataFrame, list[int]]:
    """With the header's rows: the one above may name what each mean and SD is of. A title may say
    'mean (SD)'."""
    top = table.top
    found = [
        _statistics(" ".join(row)) if (row != "").sum() > 1 else set() for row in top.to_numpy()
    ]
    usable = [k for k, names in enumerate(found) if {"mean", "sd"} <= names]
    if not usable:
        raise table.error("a table of norms needs columns named mean, SD and n, or 'M (SD)' and n.")
    position = next((k for k in usable if "n" in found[k]), usable[0])
    header, above = top.iloc[position], top.iloc[position - 1]
    is_statistic = header.map(lambda name: bool(_statistics(name)) and not variable_of(name))
    is_title = (above != "").sum() == 1 and above.iloc[0] != ""
    if is_double := bool(position and not is_title and (above[is_statistic] != "").any()):
        over = (
            above.where(is_statistic).mask(above == "").ffill().fillna("").where(is_statistic, "")
        )
        cells = table.cells.copy()
        cells.iloc[position] = (over + " " + header.mask(header == "", above)).str.strip()
        table = replace(table, cells=cells)
    return table.below_header(position), list(top.index[position - is_double : position + 1])


def _words(text: str) -> list[str]:
    text = normalise_word(text)
    for phrase, word in PHRASES.items():
        text = re.sub(phrase, word, text)
    return re.findall(r"[^\W_]+", text)


def _statistics(text: str) -> set[str]:
    return {STATISTICS[word] for word in _words(text) if word in STATISTICS}


def _counts_by_sex(columns: Sequence[str]) -> list[str]:
    """Beside 'F' or 'W', 'M' is the number of men, and no mean."""
    keys = {name: SEXES.get("".join(w for w in _words(name) if w != "n")) for name in columns}
    both = [name for name in columns if re.search(r"\b(m[/:][fw]|[fw][/:]m)\b", name.lower())]
    return both + [name for name, sex in keys.items() if sex and "female" in keys.values()]


def _refuse_unused_label(table: Table, column: str, cells: pd.Series) -> None:
    """A column that says whom each row is of, such as controls or patients, cannot be ignored."""
    values = unify(cells).drop_duplicates().sort_values(key=lambda x: x == "", kind="stable")
    is_measured = values.str.match(r"[\d.,]+\s*[(±%]|\d+[.,](?![05]0*$)\d").any()
    words = set(_words(column)) - {*BESIDE, *BANDED}
    is_described = "%" in column or all(map(DESCRIPTIVE.fullmatch, words or _words(column)))
    if len(values) > 1 and not (is_measured or is_described):
        shown = some(values.replace("", "blank"), 4)
        raise table.error(
            f"the column '{column}' tells its rows apart ({shown}), and was not used. "
            f"Which rows are the norms? Say so, as in --details '{column}={values.iloc[0]}', "
            "or delete the other rows. If the column does not matter, delete it."
        )


def _blocks(table: Table, columns: Sequence[str]) -> dict[str, dict[str, str]]:
    """The columns of each mean, SD and n, by the rest of their names, as in "Animals SD"."""
    blocks: dict[str, dict[str, str]] = {}
    for column in columns:
        stem = " ".join(word for word in _words(column) if word not in STATISTICS)
        if re.search(r" \(\d+\)$", column) and _statistics(column):
            raise table.error(
                f"several columns are named {column.rpartition(' ')[0]}. Say what each is of, as "
                "in 'Animals mean', and give each band a row of its own."
            )
        # "Mean age" describes the sample.
        if variable_of(stem):
            continue
        for statistic in _statistics(column):
            if (first := blocks.setdefault(stem, {}).setdefault(statistic, column)) != column:
                raise table.error(
                    f"which column holds the {statistic.replace('sd', 'SD')}, '{first}' or "
                    f"'{column}'? Rename or delete the other."
                )
    shared = {"n": blocks[""]["n"]} if "n" in blocks.get("", {}) else {}
    blocks = {stem: shared | block for stem, block in blocks.items() if block.keys() - {"n"}}
    for stem, block in blocks.items():
        if missing := [name for name in ("mean", "sd", "n") if name not in block]:
            what = missing[0].replace("sd", "SD") + (f" for {stem}" if stem else "")
            raise table.error(
                f"there is no column of {what}. A "
                "percentile's interval needs the mean, the SD and the sample size n."
            )
    return blocks


def _with_headings_repeated(
    table: Table, body: pd.DataFrame, headings: Sequence[str], numbers: Collection[str]
) -> tuple[pd.DataFrame, pd.Series]:
    """A paper prints an age once for all the bands of education within it.

    Also returns each row's section: a row such as 'Women' or 'Animals' that stands above it alone.
    """
    has_numbers = body[list(numbers)].apply(lambda cells: cells.str.contains(r"\d")).any(axis=1)
    first = body.iloc[:, 0]
    is_section = ~has_numbers & (first != "") & (body.iloc[:, 1:] == "").all(axis=1)
    is_section &= (first.shift(-1) != "") | (body.columns[0] not in headings)
    sections = first.where(is_section).ffill().fillna("")
    is_nested = is_section & is_section.shift(-1, fill_value=False) & has_numbers[::-1].cummax()
    table.refuse(is_nested, "headings within headings are unclear. Give each a column.")
    body, has_numbers = body[~is_section], has_numbers[~is_section]
    own = body[list(headings)]
    is_blank = own == ""
    if headings and (is_empty := is_blank.all(axis=1) & has_numbers).any():
        raise table.error(f"{headings[0]} is empty. Fill it in, or write 'all'.", is_empty.idxmax())
    # A blank to the left of the row's first cell repeats the one above. Any other means everyone.
    filled = own.mask(is_blank).ffill().where(is_blank.cummin(axis=1), own).replace("", "all")
    return body.assign(**filled.fillna("all"))[has_numbers], sections


def _band(table: Table, text: str, row: object) -> Band:
    if re.fullmatch(r"\d{4}-\d\d-\d\d|\d\d?-[A-Za-z]{3}|[A-Za-z]{3}-\d\d", text):
        raise table.error(
            f"the band '{text}' is a date. A spreadsheet makes one of 9-12: type it as 9 to 12.",
            row,
        )
    band = Band.of(" ".join(text.split()))
    if len(band.limits) == 2 and band.limits[0][1] > band.limits[1][1]:
        raise table.error(f"the band '{text}' runs backwards. Mend it.", row)
    return band


def _meaning(
    table: Table, titles: Sequence[tuple[str, bool]], scores: Collection[str], row: object
) -> tuple[str, str, dict[str, Band]]:
    """The score, the category and any sex that a number's titles name.

    Each title comes with whether it must be a score's. Otherwise its other words are a category's.
    """
    score, category, sex = "correct", list[str](), dict[str, Band]()
    for title, is_score in titles:
        if found := find_name(scores, title):
            score = found
            continue
        words = (
            re.findall(r"[^\W_]+", normalise_word(title)) if name_key(title) not in EVERYONE else []
        )
        named = {
            w: name for w in words for start, name in SCORE_WORDS.items() if w.startswith(start)
        }
        sexes = [word for word in words if len(word) > 1 and word in SEXES]
        rest = [word for word in words if word not in {*named, *sexes, *FILLER_WORDS}]
        is_unclear = any(w.startswith(UNCLEAR_WORDS) for w in (rest if named else words))
        if is_unclear or len(set(named.values())) > 1 or (is_score and rest and not named):
            raise table.error(
                f"there is no score '{title}'. Choose from: {', '.join(scores)}.", row
            )
        score, category = next(iter(named.values()), score), category + rest
        sex = {"sex": Band.of(sexes[0])} if len(sexes) == 1 else sex
    return score, " ".join(category), sex


def _numbers(
    table: Table, cells: pd.Series, block: Mapping[str, str], row: object
) -> tuple[float, float, int] | None:
    """None where a paper prints no mean."""
    mean, sd, n = (cells[block[name]].rstrip("*†‡") for name in ("mean", "sd", "n"))
    if name_key(mean) in ("", "na"):
        return None
    if block["mean"] == block["sd"]:
        mean, sd, *_ = *re.split(r"\(|±|\+/?-", mean, maxsplit=1), ""
    mean, sd, n = to_numbers(
        pd.Series([mean, sd.strip("() "), re.sub(r"[,.'’\s](?=\d{3}$)", "", n)]).str.strip()
    )
    for problem in _problems(mean, sd, n):
        given = some(dict.fromkeys(f"'{cells[column]}'" for column in block.values()))
        raise table.error(f"{problem}, but the row has {given}. Mend it.", row)
    return mean, sd, int(n)


def _problems(mean: float, sd: float, n: float) -> Iterator[str]:
    if pd.isna(mean):
        yield "the mean must be a number"
    if not sd >= 0:
        yield "the SD must be a number of 0 or more"
    if not (n >= 2 and n == int(n)):
        yield "n must be a whole number of 2 or more"

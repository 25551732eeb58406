"""The one rule for when two spellings are the same word, in lists and in every table of words."""

import re
import unicodedata
from collections.abc import Container, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import product

from .inflections import is_plural_of, possible_singulars
from .text import ERROR_VALUES, tidy

DOTLESS_I = frozenset({"tr", "az"})
GAPS = "-‐‑–— "
# Not + # % & or @, which are part of names such as C++.
END_MARKS = f".,;:!?…¡¿*/\\|~`´'‘’\"“”„«»。、،؟{GAPS}"
BRACKETS = {"(": ")", "[": "]", "{": "}", "<": ">"}
# A longer response is no name of a thing, so its words are not tried as plurals.
MOST_PARTS = 4
# Between digits, and as a sign, a gap changes the number.
_GAP = re.compile(rf"(?<=[^{GAPS}\d])[{GAPS}]+|(?<=\d)[{GAPS}]+(?=[^{GAPS}\d])")


def language_code(language: str) -> str:
    """'en' for 'en-GB', 'eng' or 'English'."""
    base = re.split("[-_]", language.strip().lower())[0]
    if len(base) != 3:
        return "en" if base == "english" else base
    import langcodes

    return langcodes.standardize_tag(base)[:3].rstrip("-") if langcodes.tag_is_valid(base) else base


def parts_of(word: str) -> list[str]:
    """What lies between its spaces and hyphens."""
    return re.findall(f"[^{GAPS}]+", word) or [word]


def without_end_marks(word: str) -> str:
    """'otter' for 'otter,' and '(otter)'. 'liger (a hybrid)', '-1' and '?' stay as they are."""
    if word in ERROR_VALUES or re.match(r"[-.]\d", word):
        return word
    bare = word.strip(END_MARKS)
    for opening, closing in BRACKETS.items():
        inner = bare.removeprefix(opening).removesuffix(closing)
        if inner != bare and opening not in inner and closing not in inner:
            return without_end_marks(inner) or word
    return bare or word


@dataclass(frozen=True)
class Spelling:
    """A word matches its own spelling first; then one that differs only in hyphens, spaces or the
    marks at its ends; and then, with `plurals`, its singular or its plural."""

    language: str = "en"
    plurals: bool = True

    @cached_property
    def code(self) -> str:
        return language_code(self.language)

    def lower(self, text: str) -> str:
        """As responses are shown. Unlike `str.casefold`, it keeps *Maße* apart from *Masse*."""
        text = tidy(text).replace("I", "ı") if self.code in DOTLESS_I else tidy(text)
        return unicodedata.normalize("NFC", text.lower().replace("i\u0307", "i"))

    def exact(self, text: str) -> str:
        """The same for spellings that differ only in letter case and Unicode form."""
        return self.lower(text).replace("ς", "σ")

    def joined(self, text: str) -> str:
        """The same for those that also differ in hyphens, spaces or the marks at their ends."""
        return _GAP.sub("", without_end_marks(self.exact(text))).replace("’", "'")

    def loose(self, text: str) -> str:
        """Also without apostrophes, as SNAFU's files hold words. Only tables are matched so,
        since in a list *we'll* is not *well*."""
        return self.joined(text).replace("'", "")

    def singular_among(self, word: str, known: Container[str]) -> str | None:
        """The `loose` form of the word's singular, if that is one of the `known`."""
        for changes, singular in self._singulars(word):
            if singular in known and all(is_plural_of(*pair, self.code) for pair in changes):
                return singular
        return None

    def forms(self, word: str) -> set[str]:
        """The `loose` forms under which a table may hold the word, its singular or its plural in s.

        They are for sifting a file that is too large to give to `look_up`.
        """
        own = self.loose(word)
        return {own, f"{own}s", f"{own}es", *(singular for _, singular in self._singulars(word))}

    def _singulars(self, word: str) -> Iterator[tuple[list[tuple[str, str]], str]]:
        """Any part may be the plural one: 'polar bears', 'birds of prey', 'osos polares'."""
        parts = parts_of(without_end_marks(self.lower(word)))
        if not self.plurals or len(parts) > MOST_PARTS:
            return
        for chosen in product(*([*possible_singulars(part, self.code), part] for part in parts)):
            if changes := [pair for pair in zip(parts, chosen, strict=True) if pair[0] != pair[1]]:
                yield changes, self.loose(" ".join(chosen))

    def look_up[T](
        self, items: Iterable[str], entries: Mapping[str, T], *, or_plural: bool = True
    ) -> dict[str, T]:
        """The entry of each item that has one. Of entries that match equally, the first wins."""
        items = list(items)
        exact = {self.exact(word): word for word in reversed(list(entries))}
        found = {item: exact[key] for item in items if (key := self.exact(item)) in exact}
        if len(found) < len(items):
            loose = {self.loose(word): word for word in reversed(list(entries))}
            for item in (item for item in items if item not in found):
                key = self.loose(item)
                if (match := key if key in loose else self.singular_among(item, loose)) is not None:
                    found[item] = loose[match]
        if or_plural and self.plurals and len(found) < len(items):
            found |= self._plurals_of([item for item in items if item not in found], entries)
        return {item: entries[found[item]] for item in items if item in found}

    def _plurals_of(self, items: list[str], words: Iterable[str]) -> dict[str, str]:
        keys = {item: self.loose(item) for item in items}
        wanted = set(keys.values())
        plurals = {self.singular_among(word, wanted): word for word in reversed(list(words))}
        return {item: plurals[key] for item, key in keys.items() if key in plurals}

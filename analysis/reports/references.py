"""A report's list of references."""

import re
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING

from markupsafe import Markup, escape

from ...data.references import REFERENCES, in_text, key_of, plain
from ...data.text import normalise_word

if TYPE_CHECKING:
    from ...inference.result import ChoiceFit, ListFit

OF_METHODS = {
    "ep": ["minka2001"],
    "map": ["abril-pla2023"],
    "laplace": ["abril-pla2023", "giordano2018"],
    "advi": ["abril-pla2023", "kucukelbir2017"],
    "nuts": ["abril-pla2023", "hoffman2014"],
    "closed-form": ["jaakkola2000"],
}


def _entries(keys: Iterable[str], citations: Iterable[str | None]) -> dict[str, bool]:
    """Each work once, and whether it is one of ours, with marks for italics."""
    found = {REFERENCES[key]: True for key in keys}
    for citation in filter(None, citations):
        found |= {REFERENCES[key]: True} if (key := key_of(citation)) else {citation: False}
    return found


def list_of(cited: Mapping[str, bool]) -> Markup:
    """In alphabetical order."""
    entries = (_in_italics(text) if is_ours else escape(text) for text, is_ours in cited.items())
    paragraphs = (Markup("<p>{}</p>").format(e) for e in sorted(entries, key=normalise_word))
    return Markup('<div class="references">{}</div>').format(Markup("\n").join(paragraphs))


def reference_list(keys: Iterable[str], citations: Iterable[str | None] = ()) -> Markup:
    """`citations` are those that data and norms carry."""
    return list_of(_entries(keys, citations))


def cited_in(text: str, fit: "ListFit") -> dict[str, bool]:
    """The works that the text cites, and those of the fit's data and norms."""
    keys, norms = (key for key in REFERENCES if in_text(plain(key)) in text), fit.model.prior_from
    return _entries(keys, [fit.data.log.citation, norms.citation if norms else None])


def references_of(fit: "ChoiceFit", power_scaled: object, others: Iterable[str]) -> Markup:
    """Those that the method and results paragraphs of a fit of answers cite."""
    keys = ["martin-urcelay2024", *others, *OF_METHODS.get(fit.method, [])]
    if power_scaled:
        keys.append("kallioinen2024")
    if not fit.is_point:
        keys.append("kruschke2021")
    return reference_list(keys, [fit.data.log.citation])


def data_sentence(citation: str | None, what: str = "data") -> str:
    return f"The {what} come from an earlier study ({in_text(citation)})." if citation else ""


def _in_italics(reference: str) -> Markup:
    return Markup(re.sub(r"\*(.+?)\*", r"<i>\1</i>", str(escape(reference))))

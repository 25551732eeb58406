"""A manuscript as a Word document in APA style."""

import io
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

import docx
from docx.enum.text import WD_ALIGN_PARAGRAPH as ALIGN
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from docx.shared import Inches, Pt, RGBColor

from ...data.text import normalise_word
from .formats import Grid, listing

FONT, WIDTH, INDENT = "Times New Roman", Inches(6.5), Inches(0.5)
# APA sets these in italics.
SYMBOLS = r"\b(?:pd|[dn])(?=[\u00a0 ][=<>])"


@dataclass(frozen=True)
class Exhibit[T]:
    """A table's `Grid`, or a figure's PNG."""

    title: str
    body: T
    note: str


@dataclass(frozen=True)
class Manuscript:
    """An empty line parts paragraphs. Each reference says whether `*` marks its italics."""

    method: str
    results: str
    references: Mapping[str, bool]
    tables: Sequence[Exhibit[Grid]]
    pictures: Sequence[Exhibit[bytes]]


def document(parts: Mapping[str, Manuscript]) -> bytes:
    """Several parts, such as categories, each get a heading. One part has no name."""
    paper = _blank()
    tables = [(name, table) for name, part in parts.items() for table in part.tables]
    pictures = [(name, picture) for name, part in parts.items() for picture in part.pictures]
    for heading in ("Method", "Results"):
        paper.add_heading(heading, 1)
        for name, part in parts.items():
            if name:
                paper.add_heading(_legal(name), 2)
            shown = [f"Table {k}" for k, one in enumerate(tables, 1) if one[0] == name]
            shown += [f"Figure {k}" for k, one in enumerate(pictures, 1) if one[0] == name]
            whole = part.method if heading == "Method" else f"{part.results} See {listing(shown)}."
            for text in whole.split("\n\n"):
                paragraph = paper.add_paragraph()
                paragraph.paragraph_format.first_line_indent = INDENT
                _write(paragraph, re.split(f"({SYMBOLS})", text))
    paper.add_heading("References", 1).paragraph_format.page_break_before = True
    references = {text: marks for part in parts.values() for text, marks in part.references.items()}
    for text in sorted(references, key=normalise_word):
        paragraph = paper.add_paragraph()
        paragraph.paragraph_format.left_indent = INDENT
        paragraph.paragraph_format.first_line_indent = -INDENT
        _write(paragraph, text.split("*") if references[text] else [text])

    for number, (name, table) in enumerate(tables, 1):
        _title(paper, f"Table {number}", table.title, name)
        _table(paper, table.body)
        _note(paper, table.note)
    for number, (name, picture) in enumerate(pictures, 1):
        _title(paper, f"Figure {number}", picture.title, name)
        paper.add_picture(io.BytesIO(picture.body), width=WIDTH)
        _note(paper, picture.note)
    paper.save(content := io.BytesIO())
    return _undated(content)


def _undated(content: io.BytesIO) -> bytes:
    """The archive without the time of writing, so that one result always gives one file."""
    with ZipFile(content) as dated, ZipFile(copy := io.BytesIO(), "w") as undated:
        for name in dated.namelist():
            undated.writestr(ZipInfo(name), dated.read(name), ZIP_DEFLATED)
    return copy.getvalue()


def _blank() -> Any:
    paper: Any = docx.Document()
    paper.core_properties.author = paper.core_properties.comments = ""
    section = paper.sections[0]
    section.left_margin = section.right_margin = Inches(1)
    for name in ("Normal", "Heading 1", "Heading 2"):
        style = paper.styles[name]
        # The template's headings take their font from its theme, unless that is removed.
        style.element.get_or_add_rPr().clear()
        style.font.name, style.font.size, style.font.color.rgb = FONT, Pt(12), RGBColor(0, 0, 0)
        style.font.bold, style.paragraph_format.line_spacing = name != "Normal", 2
        style.paragraph_format.space_before = style.paragraph_format.space_after = Pt(0)
    paper.styles["Heading 1"].paragraph_format.alignment = ALIGN.CENTER
    return paper


def _legal(text: object) -> str:
    """XML has no way to hold control characters."""
    return re.sub("[\x00-\x08\x0b-\x1f\ufffe\uffff]", " ", str(text))


def _write(paragraph: Any, pieces: Sequence[str]) -> None:
    """Every second piece is in italics."""
    for k, piece in enumerate(pieces):
        paragraph.add_run(_legal(piece)).italic = bool(k % 2)


def _title(paper: Any, number: str, title: str, part: str) -> None:
    first, second = paper.add_paragraph(), paper.add_paragraph()
    first.add_run(number).bold = first.paragraph_format.page_break_before = True
    _write(second, ["", f"{title}: {part}" if part else title])


def _note(paper: Any, text: str) -> None:
    paragraph = paper.add_paragraph()
    paragraph.paragraph_format.space_before, paragraph.paragraph_format.line_spacing = Pt(6), 1
    _write(paragraph, ["", "Note.", f" {text}"])


def _table(paper: Any, grid: Grid) -> None:
    """With rules above and below the heading, and at the foot."""
    lines = [grid.head, *grid.rows]
    table = paper.add_table(len(lines), len(grid.head))
    table.autofit = False
    longest = [
        min(max(6, *(len(str(x)) + 2 for x in own[1:])), 40) for own in zip(*lines, strict=True)
    ]
    widths = [WIDTH * length // sum(longest) for length in longest]
    for column, width in zip(table.columns, widths, strict=True):
        column.width = width
    table.rows[0]._tr.get_or_add_trPr().append(parse_xml(f"<w:tblHeader {nsdecls('w')}/>"))
    for index, (line, row) in enumerate(zip(lines, table.rows, strict=True)):
        row._tr.get_or_add_trPr().insert(0, parse_xml(f"<w:cantSplit {nsdecls('w')}/>"))
        sides = {0: ["top", "bottom"], len(lines) - 1: ["bottom"]}.get(index, [])
        rules = "".join(f'<w:{side} w:val="single" w:sz="6"/>' for side in sides)
        for k, (text, cell) in enumerate(zip(line, row.cells, strict=True)):
            cell.width, paragraph = widths[k], cell.paragraphs[0]
            borders = f"<w:tcBorders {nsdecls('w')}>{rules}</w:tcBorders>"
            cell._tc.get_or_add_tcPr().append(parse_xml(borders))
            paragraph.add_run(_legal(text)).font.size = Pt(10 if len(line) < 5 else 9)
            paragraph.alignment = ALIGN.LEFT if k < grid.labels else ALIGN.CENTER
            spacing = paragraph.paragraph_format
            spacing.line_spacing, spacing.space_before, spacing.space_after = 1, Pt(2), Pt(2)

"""Writing a report, and the files that go with it."""

import base64
import json
from collections.abc import Mapping
from dataclasses import asdict, replace
from functools import cache
from pathlib import Path
from typing import Any

import jinja2

from ...data.files import FilePath, remove_stale, replacing, staged, write_tables
from ...inference import Fit
from ..lists.results import Questions, Results
from . import list_prose
from .drawing import svg
from .list_figures import FIGURES
from .list_tables import TABLES


def report(
    fit: Fit,
    path: FilePath,
    *,
    reference: str | None = None,
    baseline: str | None = None,
    rope: Mapping[str, float] | None = None,
    language: str | None = None,
) -> Path:
    """Write one self-contained HTML report.

    `reference` is the group that the others are compared with, and `baseline` the level that
    changes start from. `rope` gives half-widths of regions of practical equivalence, by parameter.
    `language` is wordfreq's code. Each defaults to what was saved with the fit.
    """
    results = _results(fit, reference=reference, baseline=baseline, rope=rope, language=language)
    with replacing(path) as scratch:
        scratch.write_text(_render(results, _figures(results)), encoding="utf-8")
    return Path(path)


def write_results(fit: Fit, folder: FilePath, **questions: Any) -> dict[str, Any]:
    """Write report.html, results.json, fit.nc, tables/ and figures/: all of them, or none.

    Takes the keywords of `report`. Returns what results.json holds.
    """
    results = _results(fit, **questions)
    figures, tables = _figures(results), results.tables()
    summary = results.to_json() | {"findings": [asdict(f) for f in list_prose.findings(results)]}
    with staged(folder) as scratch:
        (scratch / "report.html").write_text(_render(results, figures), encoding="utf-8")
        (scratch / "results.json").write_text(json.dumps(summary, indent=2, allow_nan=False))
        write_tables(tables, scratch / "tables")
        (scratch / "figures").mkdir()
        for name, image in figures.items():
            (scratch / "figures" / f"{name}.svg").write_text(image, encoding="utf-8")
        results.fit.save(scratch / "fit.nc")
    remove_stale(tables, Path(folder, "tables"))
    for name in FIGURES.keys() - figures.keys():
        Path(folder, "figures", f"{name}.svg").unlink(missing_ok=True)
    return summary


def _results(fit: Fit, **asked: Any) -> Results:
    saved = fit.analysis.get("questions", {})
    questions = Questions(**saved | {k: v for k, v in asked.items() if v is not None})
    questions.check(fit.data, fit.model.design(fit.data))
    return Results(
        replace(fit, analysis=fit.analysis | {"questions": asdict(questions)}), questions
    )


def _figures(results: Results) -> dict[str, str]:
    return {name: image for name, draw in FIGURES.items() if (image := svg(draw, results))}


def _render(results: Results, figures: dict[str, str]) -> str:
    return (
        _templates()
        .get_template("lists.html")
        .render(
            results=results,
            fit=results.fit,
            model=results.fit.model.for_design(results.design),
            log=results.lists.log,
            prose=list_prose,
            tables={name: table(results) for name, table in TABLES.items()},
            figures={
                name: "data:image/svg+xml;base64," + base64.b64encode(image.encode()).decode()
                for name, image in figures.items()
            },
        )
    )


@cache
def _templates() -> jinja2.Environment:
    return jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent / "templates"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
    )

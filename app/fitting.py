"""The commands that fit list models and report on them."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from cyclopts import Parameter

from .. import analysis, inference, models
from .options import (
    Comparisons,
    Flag,
    Json,
    Language,
    ListFiles,
    Model,
    ModelOptions,
    Repeated,
    Sampling,
    given,
    pairs,
)
from .output import (
    Overwrite,
    command,
    destination,
    finish,
    inputs,
    print_json,
    print_table,
    say,
    status_of,
    warn,
)

if TYPE_CHECKING:
    from ..data import Lists
    from ..data.outputs import Output

Method = Annotated[
    Literal["mle", "map", "laplace", "advi", "nuts"],
    Parameter(
        help="nuts samples the posterior; advi and laplace approximate it; map and mle give one "
        "point."
    ),
]
KeepColumns = Annotated[
    str,
    Parameter(
        show_default=False,
        help="Columns for the saved fit to hold beside those that the model uses, as A,B.",
    ),
]
Shareable = Annotated[
    Flag,
    Parameter(
        help="Make a copy to share: no ids, people's own results, paths, rare words or saved fit."
    ),
]


def fit(
    lists: ListFiles,
    /,
    *,
    model: Model = "swirl",
    method: Method = "nuts",
    out: Path | None = None,
    language: Language = None,
    keep_columns: KeepColumns = "",
    overwrite: Overwrite = False,
    as_json: Json = False,
    options: ModelOptions | None = None,
) -> int:
    """Fit one model, and print its estimates.

    Parameters
    ----------
    model
        The model to fit. Each group gets its own λ (list length) and α (tendency to repeat).
    out
        A file in which to save the fit, such as fit.nc.
    """
    options = options or ModelOptions()
    data = options.read(lists, language)
    output = destination(out, "fit", overwrite)
    specification = options.specification(model, data)

    from ..analysis.lists.summary import summary
    from ..analysis.reports.formats import estimate
    from ..analysis.workflow import warn_of_left_out
    from ..data.text import split_names

    kept = [str(data.variable(name).name) for name in split_names(keep_columns)]
    warn_of_left_out(data := specification.prepare(data))
    result = inference.fit(specification, data, method, **given(options.sampling))
    result.analysis["command"] = command()
    if output:
        with output.writing() as scratch:
            result.save(scratch / output.file, keep_columns=kept)
    found = summary(result)
    if as_json:
        print_json(found)
        return status_of(result)
    simulated = " (simulated data)" if data.log.simulated else ""
    say(f"{model} model, by {result.method}, of {len(result.data)} lists{simulated}")
    head = ["", "Group", "Estimate" if result.is_point else "Mean [95% interval]"]
    print_table(head, [[r["parameter"], r["group"], estimate(r, 4)] for r in found["intervals"]])
    largest = list(found["sizes"].items())[:10]
    shares = ", ".join(f"{item} {share:.3f}" for item, share in largest)
    say(f"The most accessible words, with their chance of being said first: {shares}")
    if result.is_point:
        say(f"Log-likelihood, without the lengths: {found['log_likelihood']:.4f}")
    say("The fit passed its checks." if result.diagnostics.ok else "The fit FAILED its checks.")
    return status_of(result)


def analyze(
    lists: ListFiles,
    /,
    *,
    out: Path,
    model: Model = "hierarchical",
    method: Method = "nuts",
    joint: Flag = False,
    tasks: Repeated = (),
    keep_columns: KeepColumns = "",
    shareable: Shareable = False,
    overwrite: Overwrite = False,
    as_json: Json = False,
    comparisons: Comparisons | None = None,
    options: ModelOptions | None = None,
) -> int:
    """Fit a model, compare the groups and write a report.

    Parameters
    ----------
    out
        The folder for report.html, paper.docx, results.json, fit.nc, tables/ and figures/.
    model
        The model to fit. Each group gets its own λ (list length) and α (tendency to repeat).
    joint
        Fit several categories together, and compare tasks. Without it, each is fitted apart.
    tasks
        With --joint, a task and its categories, as letters=F,A,S. May be repeated.
    """
    options = options or ModelOptions()
    data = options.read(lists, comparisons.language if comparisons else None)
    specification = options.specification(model, data, joint=joint, tasks=pairs(tasks, "--tasks"))

    from ..analysis.workflow import checked_output

    output = checked_output(
        replace(data, inputs=inputs()), specification, out, shareable, overwrite
    )
    return _analyze(
        specification, data, output, comparisons, method, options.sampling, as_json, keep_columns
    )


def demo(
    *,
    out: Path = Path("out/demo"),
    method: Method = "nuts",
    overwrite: Overwrite = False,
    as_json: Json = False,
    comparisons: Comparisons | None = None,
    sampling: Sampling | None = None,
) -> int:
    """Analyse a built-in simulated study of patients and controls.

    Parameters
    ----------
    out
        The folder for the report, and for the simulated lists as an example file.
    """
    from ..data.files import write_csv
    from ..models.lists.demo import demo_study

    output = destination(out, "analyze", overwrite)
    example = destination(out / "simulated_lists.csv", "demo")
    data = demo_study()
    with example.writing() as scratch:
        write_csv(data.to_frame(), scratch / example.file)
    return _analyze("hierarchical", data, output, comparisons, method, sampling, as_json)


def report(
    saved: Path,
    /,
    *,
    out: Path,
    shareable: Shareable = False,
    overwrite: Overwrite = False,
    as_json: Json = False,
    comparisons: Comparisons | None = None,
) -> None:
    """Write the report and tables again from a saved fit.

    Parameters
    ----------
    saved
        A fit.nc from analyze or choices fit, or from fit --out.
    out
        The folder for report.html, paper.docx, results.json, fit.nc, tables/ and figures/.
    """
    from ..data import Lists
    from ..data.output_names import SHAREABLE
    from ..inference.storage import load, require_draws

    result, questions = load(saved), (comparisons or Comparisons()).questions()
    kind = "analyze" if isinstance(result.data, Lists) else "choices fit"
    # Beside its own fit, a report leaves that file as it is.
    is_beside = saved.resolve() == (out / "fit.nc").resolve() and not shareable
    kept = ["fit.nc"] if is_beside else []
    output = destination(out, SHAREABLE if shareable else kind, overwrite, kept=kept)
    if questions:
        commands = [result.analysis.get("command"), command()]
        result = replace(
            result, analysis=result.analysis | {"command": "\n".join(filter(None, commands))}
        )
    for message in (*result.warnings, *result.diagnostics.problems):
        warn(message)
    try:
        finish(result, output, as_json, **questions)
    except (KeyError, AttributeError):
        # Only now, since a report need not read every variable.
        require_draws(result, saved)
        raise


def _analyze(
    model: "models.Swirl | str",
    data: "Lists",
    output: "Output",
    comparisons: Comparisons | None,
    method: str,
    sampling: Sampling | None,
    as_json: bool,
    keep_columns: str = "",
) -> int:
    from ..data.output_names import SHAREABLE

    options = (comparisons or Comparisons()).questions() | given(sampling or Sampling())
    options |= {"keep_columns": keep_columns, "shareable": output.kind == SHAREABLE}
    result = analysis.analyze(data, model, method=method, **options)
    for one in result.fits:
        one.analysis["command"] = command()
    finish(result, output, as_json)
    return status_of(*result.fits)

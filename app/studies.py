"""The commands that fit many simulated studies: `validate`, `recover` and `power`."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

from cyclopts import Group, Parameter

from .. import analysis, inference
from .options import Flag, Json, Model, Scheduler, Workers, given
from .output import Overwrite, destination, finish, warn

Signed = Annotated[str | None, Parameter(allow_leading_hyphen=True)]


@Parameter(name="*", group=Group.create_ordered("The truth (A,B gives a value for each group)"))
@dataclass(kw_only=True)
class Truth:
    length: str | None = None
    """The median person's words per list, λ (default: 21)."""
    alpha: str | None = None
    """The median person's tendency to repeat, α (default: 0.03)."""
    spread: str | None = None
    """Typicality, as a factor: above 1, a group keeps more to the common words (default: 1)."""
    kappa: str | None = None
    """The smaller κ is, the more people keep to favourite words of their own (default: 150)."""
    eta: str | None = None
    """How far words cue similar ones, η (default: not at all)."""
    tau_lambda: float | None = None
    """The SD between people in log λ (default: 0.15)."""
    tau_alpha: float | None = None
    """The SD between people in logit α (default: 1.3)."""
    tau_eta: float | None = None
    """The SD between people in η (default: 0)."""
    tau_spread: float | None = None
    """The SD between people in the log of --spread (default: 0.2)."""
    clustering: str | None = None
    """The median person's clustering, for lists from the foraging model (default: 0.55)."""
    speed: str | None = None
    """Their words a minute within a cluster. This gives the lists times (default: 34)."""
    switch_cost: str | None = None
    """The factor by which a switch lengthens a wait (default: 2)."""
    tau_clustering: float | None = None
    """The SD between people in logit clustering (default: 0.5)."""
    tau_speed: float | None = None
    """The SD between people in log speed (default: 0.33)."""
    time_limit: float | None = None
    """The seconds that people have for a timed list (default: 60)."""
    vocabulary: int | None = None
    """How many words could be said (default: 700)."""
    sigma: float | None = None
    """The SD of those words' log accessibility (default: 2)."""
    sigma_network: float | None = None
    """The SD of associations between words (default: none)."""
    reference: str | None = None
    """The pilot's group that the others are compared with (default: as in its report)."""

    def scenario(self, pilot: Path | None, **more: Any) -> "analysis.Scenario":
        values, fitted = given(self) | more, None if pilot is None else inference.load(pilot)
        reference = values.pop("reference")
        if fitted is not None and reference is None:
            reference = fitted.analysis.get("questions", {}).get("reference")
        for name, text in values.items():
            if isinstance(text, str):
                values[name] = _numbers(text, float, f"--{name.replace('_', '-')}", "0.03,0.1")
        return analysis.Scenario(pilot=fitted, reference=reference, **values)


@Parameter(name="*", group=Group.create_ordered("A symptom score, and several categories"))
@dataclass(kw_only=True)
class StudyDesign:
    slope_lambda: Signed = None
    """Gives people a score with an SD of 1, and this slope in log λ. A,B gives each group's."""
    slope_alpha: Signed = None
    """The score's slope in logit α (default: 0)."""
    slope_kappa: Signed = None
    """The score's slope in log κ (default: 0)."""
    patients_only: Flag = False
    """The reference group has no score."""
    categories: int | None = None
    """Categories that each person lists, which are fitted jointly (default: 1)."""


@Parameter(name="*", group=Group.create_ordered("Running"))
@dataclass(kw_only=True)
class Running:
    out: Path | None = None
    """A folder for the report. Finished fits are kept there, so the same command resumes."""
    overwrite: Overwrite = False
    workers: Workers = None
    scheduler: Scheduler = None
    seed: int = 1
    """The same seed gives the same result, whatever the workers."""

    def keywords(self) -> dict[str, Any]:
        if self.out is None:
            warn("With no --out folder, nothing is kept if this is interrupted.", "Note")
        store = self.out and self.out / "replicates.sqlite"
        execution = inference.Execution(workers=self.workers, scheduler=self.scheduler, store=store)
        return {"seed": self.seed, "execution": execution}


@Parameter(name="*", group=Group.create_ordered("Fitting each study"))
@dataclass(kw_only=True)
class Fitting:
    model: Model | None = None
    """The model to fit (default: the pilot's, or hierarchical)."""
    method: Literal["nuts", "advi"] = "nuts"
    """advi's intervals are approximate."""
    chains: int | None = None
    """NUTS chains (default: 2)."""
    tune: int | None = None
    """Warm-up draws in each chain (default: 300)."""
    draws: int | None = None
    """Draws in each chain (default: 500)."""


def validate(
    *,
    quick: Flag = False,
    models: str | None = None,
    methods: str | None = None,
    replicates: int | None = None,
    as_json: Json = False,
    running: Running | None = None,
) -> int:
    """Check that the fitting methods give the right answers. Exits with 1 if one does not.

    Parameters
    ----------
    quick
        Only swirl and the response model, with no ADVI: some minutes, against an hour or more.
    models
        Some of independent, swirl, hierarchical, personal, runs, network, foraging and response;
        and the response model with annotators, terms, annotator-terms or groups.
    methods
        Some of nuts, advi, laplace, closed-form, ep and map, as A,B.
    replicates
        Simulated studies for each calibration (default: 200, or 40 with --quick).
    """
    running = running or Running()
    output = destination(running.out, "validate", running.overwrite)
    result = analysis.validate(
        models, methods, quick=quick, replicates=replicates, **running.keywords()
    )
    finish(result, output, as_json, ["agreement", "calibration"])
    return 0 if result.passed else 1


def recover(
    pilot: Path | None = None,
    /,
    *,
    people: str | None = None,
    lists_each: int | None = None,
    replicates: int = 100,
    models: str | None = None,
    model_replicates: int = 10,
    as_json: Json = False,
    truth: Truth | None = None,
    fitting: Fitting | None = None,
    running: Running | None = None,
) -> None:
    """Find how well a design measures each parameter, and tells the models apart.

    Parameters
    ----------
    pilot
        A fit.nc to take the truth and the design from. Stated values replace its own.
    people
        People in each group, as 30; or group by group, as 40/21 (default: the pilot's, or 30).
    lists_each
        Lists from each person (default: the pilot's, or 1).
    replicates
        Simulated studies for the parameters.
    models
        The models to tell apart, as A,B (default: independent, swirl, hierarchical and the
        fitted one).
    model_replicates
        Studies from each of those models. 0 skips the confusion matrix.
    """
    running = running or Running()
    output = destination(running.out, "recover", running.overwrite)
    result = analysis.recover(
        (truth or Truth()).scenario(pilot),
        None if people is None else _people(people),
        lists_each,
        replicates=replicates,
        models=models,
        model_replicates=model_replicates,
        **given(fitting),
        **running.keywords(),
    )
    finish(result, output, as_json, ["parameters", "confusion"])


def power(
    pilot: Path | None = None,
    /,
    *,
    people: str = "20,40,80",
    lists_each: str = "1",
    replicates: int = 100,
    formula: str = "",
    all_findings: Flag = False,
    as_json: Json = False,
    truth: Truth | None = None,
    design: StudyDesign | None = None,
    fitting: Fitting | None = None,
    running: Running | None = None,
) -> None:
    """Find how many people and lists it takes to show a difference between groups.

    Parameters
    ----------
    pilot
        A fit.nc to take the truth from. Stated values replace its own.
    people
        The numbers of people in each group to try, as A,B. 40/21 gives unequal groups.
    lists_each
        The numbers of lists from each person to try, as A,B.
    replicates
        Simulated studies for each design.
    formula
        The predictors to fit, as "group * score" (default: the groups, and any score).
    all_findings
        Add how typical each group's words are, and the classic scores.
    """
    running = running or Running()
    output = destination(running.out, "power", running.overwrite)
    result = analysis.power(
        (truth or Truth()).scenario(pilot, **given(design)),
        [_people(design) for design in people.split(",")],
        _numbers(lists_each, int, "--lists-each", "1,2"),
        replicates=replicates,
        formula=formula,
        all_findings=all_findings,
        **given(fitting),
        **running.keywords(),
    )
    finish(result, output, as_json, ["power"])


def _people(text: str) -> tuple[int, ...]:
    return _numbers(text, int, "--people", "30, or 40/21 for unequal groups", "/")


def _numbers[T](
    text: str, kind: type[T], option: str, example: str, between: str = ","
) -> tuple[T, ...]:
    from ..data import SwirlError

    try:
        return tuple(map(kind, text.split(between)))
    except ValueError:
        raise SwirlError(f"{option} cannot read '{text}'. Write it as {example}.") from None

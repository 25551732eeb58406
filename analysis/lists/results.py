"""Every number that a report of a list model shows, computed once."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ...data import Lists, suggest_corrections
from ...data.files import records
from ...data.lists.corrections import NOT_IN_SCHEME
from ...data.lists.dataset import language_of
from ...data.progress import Listener, stage
from ...inference.result import ListFit
from ...models import Swirl
from ...models.lists.binding import predictions
from ...models.lists.families.foraging.family import Foraging
from ...models.lists.families.foraging.waits import Waits
from ...models.lists.model import REPEATS_AT_LENGTH
from ...models.lists.subclasses import Agrees
from .. import claims
from ..intervals import flat, summarise
from ..sensitivity import power_scalings
from . import checks, effects, paper
from .bayes_factors import bayes_factors, check_bayes_factors
from .clusters import Clusters
from .effects import Effect
from .median_person import Condition, MedianPerson
from .network import network_edges
from .people import people, top_items
from .reference_group import choose_baseline, choose_reference
from .reliability import reliability
from .score_contrasts import score_contrasts
from .scores import score_tables
from .summary import about


@dataclass(frozen=True)
class Questions:
    """What is asked of a fit: against which group and level, and with what equivalence regions."""

    reference: str | None = None
    baseline: str | None = None
    rope: Mapping[str, float] | None = None
    language: str = "en"
    bayes_factors: bool = False

    def check(self, model: Swirl, lists: Lists, method: str) -> None:
        """Raise now what would otherwise be raised after the fit."""
        design = predictions(model, lists, "write a report", Agrees.WHOLLY).design
        if self.bayes_factors:
            check_bayes_factors(model, len(design.groups), method)
        choose_reference(design, self.reference)
        choose_baseline(design, self.baseline)
        effects.check_rope(self.rope, model)


class Results:
    is_shareable = False

    def __init__(self, fit: ListFit, questions: Questions) -> None:
        self.fit, self.questions, self.lists = fit, questions, fit.data
        self.person = MedianPerson.of(fit)
        self.model, self.measures = self.person.predictions.model, self.person.measures
        self.design = design = self.person.design
        reference = choose_reference(design, questions.reference)
        baseline = choose_baseline(design, questions.baseline)
        self.reference = design.groups[reference]
        self.groups = [self.reference, *(name for name in design.groups if name != self.reference)]

        self.starts = reference, baseline
        found = list(effects.all_effects(self.person, reference, baseline))
        main = [e for e in found if e.kind not in effects.INTERACTIONS]
        self.effect_table = self._judged(main, questions.rope)
        self.interactions = self._judged(e for e in found if e.kind in effects.INTERACTIONS)
        # The files have every difference. The page has only those that the model can support.
        self.unsupported = [p.name for p in self.model.unsupported]
        self.effects = [e.only(e.draws.keys() - set(self.unsupported)) for e in main]
        pairs = effects.group_pairs(design, reference)[: len(design.groups) - 1]
        self.unadjusted = effects.tabulate(effects.unadjusted_effects(self.person, pairs))
        self.estimates = effects.estimate_table(self.person)
        self.slopes = effects.slope_table(fit)
        self.people = people(fit, questions.baseline)
        self.items = top_items(fit, None)
        self.mle, self.divergences, self.corpus = pd.DataFrame(), pd.DataFrame(), None
        self.mle_sizes: dict[str, np.ndarray] = {}
        if not design.categories:
            self.mle, self.mle_sizes = paper.group_mle(fit)
            self.corpus = paper.corpus(
                self.lists, language=language_of(self.lists, questions.language)
            )
            self.divergences = paper.divergence_table(
                fit, self.mle_sizes, self.corpus, questions.reference
            )
        self.edges = network_edges(fit) if self.model.family.has_network else pd.DataFrame()
        self.clusters = Clusters.of(fit) if self.model.term(Foraging) else None
        asked = questions.bayes_factors
        self.bayes_factors = bayes_factors(fit, questions.reference) if asked else pd.DataFrame()
        self.checks = checks.predictive_checks(fit)
        has_priors = fit.method != "mle" and fit.model.has_proper_priors
        self.prior_predictions = checks.prior_predictions(fit) if has_priors else pd.DataFrame()
        within = fit.model.within_of(self.lists)
        self.scores = score_tables(self.lists, None if design.compares_tasks else within)
        self.score_contrasts = score_contrasts(self.scores["scores"], design, reference)
        self.reliability = reliability([fit])
        review = suggest_corrections(self.lists)
        # Those outside the user's own scheme are listed as intrusions.
        self.review = review[review["reason"] != NOT_IN_SCHEME]
        self.words_to_review = len(self.review)

    @property
    def own_parameters(self) -> list[str]:
        """Those of which each person has their own."""
        return [p.name for p in self.model.own_parameters]

    @property
    def of_foraging(self) -> list[str]:
        """The measures of clusters, switches and waits."""
        terms = filter(None, [self.model.term(Foraging), self.model.term(Waits)])
        return [
            p.name
            for term in terms
            for p in (*term.parameters, *term.derived)
            if p.name in self.measures
        ]

    @property
    def headline(self) -> list[Effect]:
        """All effects but the contrasts between two groups of which neither is the reference."""
        return [e for e in self.effects if e.kind != "contrast" or e.b == self.reference]

    def _judged(
        self, found: Iterable[Effect], rope: Mapping[str, float] | None = None
    ) -> pd.DataFrame:
        table = effects.tabulate(found, rope)
        return effects.with_standing(table, self.model, claims.has_failed(self.fit))

    def supported(self, table: pd.DataFrame) -> pd.DataFrame:
        return table if table.empty else table[~table["parameter"].isin(self.unsupported)]

    @property
    def comparisons(self) -> int:
        """How many the findings rest on."""
        others = len(self.score_contrasts) + len(self.supported(self.interactions))
        return sum(len(effects.stated(effect.draws)) for effect in self.headline) + others

    @cached_property
    def scales(self) -> pd.DataFrame:
        posterior = self.fit.posterior
        rows = [
            {"parameter": name, "meaning": meaning} | summarise(flat(posterior[name]))
            for name, meaning in self.model.scales.items()
            if name in posterior
        ]
        for p in (p for p in self.model.parameters("person") if p.name not in self.measures):
            for group, draws in zip(self.design.groups, flat(posterior[p.linked]).T, strict=True):
                among = f" in {group}" if len(self.groups) > 1 else ""
                meaning = f"{p.label}{among}, as {p.linked_symbol}"
                rows.append(
                    {"parameter": f"{p.linked}[{group}]", "meaning": meaning} | summarise(draws)
                )
        return pd.DataFrame(rows)

    @cached_property
    def sensitivity(self) -> pd.DataFrame:
        """Each finding (with none, each estimate) under wider and narrower priors."""
        scalings = power_scalings(self.fit)
        findings = self.headline or [
            Effect("estimate", "", "", "", self.person(Condition(0))).only(
                set(self.estimates.query("level == ''")["parameter"])
            )
        ]
        rows = []
        for effect in findings:
            for parameter, draws in effect.draws.items():
                own = summarise(draws)
                for priors, scaling in scalings.items():
                    scaled = summarise(draws, scaling.weights)
                    flips = [
                        np.sign(scaled[end]) != np.sign(own[end]) for end in ("lower", "upper")
                    ]
                    rows.append(
                        {"kind": effect.kind, "parameter": parameter, "a": effect.a, "b": effect.b}
                        | {"within": effect.within, "group": effect.group, "priors": priors}
                        | scaled
                        | {"shift_in_sd": (scaled["mean"] - own["mean"]) / (draws.std() or 1)}
                        | {"changes_conclusion": any(flips), "reliable": scaling.is_reliable}
                    )
        return pd.DataFrame(rows)

    def draws(self) -> pd.DataFrame:
        """The median person's parameters: a row for each draw, group and level."""
        chain, draw = np.indices(self.fit.posterior["lambda"].shape[:2]).reshape(2, -1) + 1
        table = pd.concat(
            pd.DataFrame(
                {"chain": chain, "draw": draw, "group": group, "level": level or "all"}
                | self.person(condition)
                | self.person.of_group(condition.group)
            )
            for group, level, condition in effects.conditions(self.design)
        )
        return table if self.design.levels else table.drop(columns="level")

    def tables(self) -> dict[str, pd.DataFrame]:
        """By the name of each one's CSV file. Those that do not apply are empty."""
        return {
            "effects": self.effect_table,
            "unadjusted": self.unadjusted,
            "interactions": self.interactions,
            "score_contrasts": self.score_contrasts,
            "reliability": self.reliability,
            "estimates": self.estimates,
            "slopes": self.slopes,
            "draws": self.draws(),
            "people": self.people,
            "items": self.items,
            "scales": self.scales,
            "group_mle": self.mle,
            "divergences": self.divergences,
            "edges": self.edges,
            "bayes_factors": self.bayes_factors,
            "checks": self.checks,
            "sensitivity": self.sensitivity,
            "left_out": pd.DataFrame(map(asdict, self.lists.log.left_out)),
            **self.scores,
            **dict.fromkeys(Clusters.TABLES, pd.DataFrame()),
            **(self.clusters.tables() if self.clusters else {}),
        }

    def to_json(self) -> dict[str, Any]:
        table = self.effect_table
        parameters = [p.name for p in (*self.model.parameters(), REPEATS_AT_LENGTH)]
        is_main = (table["b"] == self.reference) & table["parameter"].isin(parameters)
        contrasts = table[is_main & (table["kind"] == "contrast")]
        of_pairs = ["kind", "within", "group"]
        found = about(self.fit) | {
            "reference": self.reference if len(self.groups) > 1 else None,
            "equal_length": self.person.predictions.usual_length,
            "contrasts": records(contrasts.drop(columns=of_pairs)),
            "effects": records(table),
            "unadjusted": records(self.unadjusted.drop(columns=of_pairs)),
            "interactions": records(self.interactions),
            "score_contrasts": records(self.score_contrasts),
            "reliability": records(self.reliability),
            "curves": records(self.scores["curves"]),
            "estimates": records(self.estimates),
            "divergences": records(self.divergences),
            "bayes_factors": records(self.bayes_factors),
        }
        return found | (self.clusters.to_json() if self.clusters else {})


def examine(fit: ListFit, progress: Listener, **asked: Any) -> Results:
    """The results for the questions saved with the fit, or those `asked` in their place."""
    questions = Questions(**fit.analysis.get("questions", {}) | asked)
    fit.require_unchanged()
    questions.check(fit.model, fit.data, fit.method)
    fit = replace(fit, analysis=fit.analysis | {"questions": asdict(questions)})
    with stage("Summarising the fit", False if fit.is_point else progress):
        return Results(fit, questions)

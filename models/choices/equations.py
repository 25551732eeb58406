"""The response model's equations, as a report prints them."""

from collections.abc import Collection

from .annotator_parameters import LAPSE, PARAMETERS
from .design import QuestionDesign


def equations(used: Collection[str], design: QuestionDesign | None) -> list[str]:
    """For a model with these priors."""
    terms = {"intercept": "intercept", "sigma": "θᵀx", "sigma_item": "own[item]"}
    terms |= {"slope": "attributes · slope", "sigma_group_item": "departure[group, item]"}
    terms |= {"sigma_group_slope": "attributes · departure[group]"}
    terms |= {"tau_taste": "taste[annotator, item]"}
    by_annotator = "tau_sensitivity" in used
    each, own = "[annotator]" * by_annotator, "sensitivity[annotator] " * by_annotator
    margin = "(u − threshold[annotator])" if by_annotator else "u"
    lean = " ± lean, for an item just picked" * ("lean" in used)
    has_places, whose = "sigma_position" in used, "annotator, " * by_annotator
    worst = f"−worst_scale{each} u" if "log_worst_scale" in used else "−u"
    lines = [
        (True, "u = " + " + ".join(text for name, text in terms.items() if name in used)),
        (
            not design or len(design.question),
            f"P(j is the most positive item left) ∝ exp({own}u_j"
            f"{f' + bias[{whose}place of j]' * has_places}); most negative: the same with {worst}"
            f"{' and a bias of its own' * has_places}",
        ),
        (
            not design or len(design.label_value),
            f"P(label is positive) = logistic({'W ' * ('label_scale' in used)}{own}{margin}{lean})",
        ),
        ("logit_lapse" in used, f"With probability lapse{each}, an answer is random instead"),
        (
            not design or (design.shown == design.neutral).any(),
            "A ranking's neutral point is one more item, with u = "
            + ("threshold[annotator]" if by_annotator else "0"),
        ),
        (
            "sigma" in used,
            f"θ ~ Normal(0, c {'Cov(x)^focus' if 'focus' in used else 'I'}), with c such that "
            "θᵀx has SD sigma",
        ),
        ("sigma_item" in used, "own ~ Normal(0, sigma_item)"),
        (
            "sigma_group_item" in used,
            "departure = sigma_group_item sinh(1.5 z) / 1.5"
            f"{' + θ[group]ᵀx' * ('sigma_group_features' in used)}, where z is standard normal "
            "and sums to zero over the groups",
        ),
        ("tau_taste" in used, "taste ~ Normal(0, tau_taste)"),
        (has_places, "bias ~ ZeroSumNormal(sigma_position) over the places"),
        ("tau_position" in used, "bias[annotator] − bias ~ ZeroSumNormal(tau_position)"),
    ]
    for one in (one for one in PARAMETERS if f"tau_{one.name}" in used):
        name, parts = one.name, [one.linked] * (one.prior is not None)
        parts += ["offset[group]"] * (f"sigma_offset_{name}" in used)
        parts += [f"covariates · slope_{name}"] * (f"slope_{name}" in used)
        left = one.linked.replace("_", " ", one.link != "identity")
        centred = ", less the annotators' mean" * (one.prior is None)
        right = f"Normal({' + '.join(parts)}, tau_{name}){centred}"
        if one is LAPSE:
            right = f"{' + '.join(parts)} + tau_lapse sinh(1.5 z) / 1.5, where z ~ Normal(0, 1)"
        lines.append(
            (
                True,
                f"{left}[annotator] {'=' if one is LAPSE else '~'} {right}"
                if parts
                else f"{left} ~ ZeroSumNormal(tau_{name})",
            )
        )
    return [text for applies, text in lines if applies]

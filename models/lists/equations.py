"""A list model written out, for people to read."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .swirl import Swirl


def equations(spec: "Swirl", has_similarity: bool) -> list[str]:
    group, within = "[group]" * spec.by_group, spec.within or ("task" if spec.joint else None)

    def predictor(name: str) -> str:
        terms = [
            (True, f"μ_{name}{group}"),
            (spec.covariates, f"covariates · slope_{name}"),
            (spec.by_person, f"τ_{name} z_{name}[person]"),
            (within, f"change_{name}[group, {within}]"),
            (within and spec.by_person, f"own change_{name}[person, {within}]"),
            (spec.joint, f"category_{name}"),
        ]
        return " + ".join(text for used, text in terms if used)

    pulls = [f"η{group} similarity(j, i)"] * has_similarity
    pulls += [f"{'strength[group] ' * spec.by_group}A(j, i)"] * spec.network
    lagged = (
        "M(last word, i)" if spec.lags == 1 else f"Σ ρ^(k−1) M(word k back, i), k ≤ {spec.lags}"
    )
    sizes = ("exp(spread[group]) " * spec.group_spread) + "β_i" + " + δ_i[group]" * spec.group_sizes
    centre = "β0 + " if "beta0" in spec.priors else ""
    lines = [
        (spec.lengths == "poisson", "length ~ Poisson(λ)"),
        (spec.lengths == "flexible", f"length ~ DoublePoisson(λ, dispersion{group})"),
        (
            True,
            f"P(next word is i) ∝ {'own ' * spec.personal_sizes}s_i α^(times i was said before)"
            + f" exp({lagged})" * spec.has_pull,
        ),
        (pulls, f"M(j, i) = {' + '.join(pulls)}"),
        (spec.network, "A(j, i) = A(i, j) ~ Normal(0, sigma_network)"),
        (spec.personal_sizes, f"own s[person] ~ Dirichlet(κ{group} s / Σ s)"),
        (True, f"log λ = {predictor('λ')}"),
        (True, f"logit α = {predictor('α')}" if spec.discount else "α = 1"),
        (True, f"log s_i = {sizes}{', in an urn for each category' * spec.joint}"),
        (True, f"β ~ {centre}ZeroSumNormal({'1/√(2 τ1)' if 'tau1' in spec.priors else 'σ'})"),
        (spec.by_person, "z ~ Normal(0, 1)"),
    ]
    return [text for applies, text in lines if applies]

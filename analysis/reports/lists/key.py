"""What the terms of a list model's findings mean."""

from ...lists.results import Results

INTERVALS = {
    "clear": "A difference is “clear” if its 95% interval excludes zero. An unclear difference is "
    "not evidence of no difference.",
    "CrI": "A 95% credible interval (CrI) holds the true value with 95% probability, given the "
    "model.",
    "pd\u00a0": "The probability of direction (pd) is the probability that a difference is in the "
    "direction found. It runs from 50% to 100%.",
}


def key(results: Results) -> dict[str, str]:
    """A sentence or two for each term, under the text by which a finding mentions it."""
    whose = "a group" if len(results.groups) > 1 else "the sample"
    average = ", at the average of each covariate" if results.design.covariates else ""
    found = {
        "median participant": f"Estimates are for the median person: the typical member of {whose}"
        f"{average}. That person usually repeats less than the mean count suggests, because a few "
        "people repeat a lot."
    }
    length = results.person.predictions.usual_length
    found["at equal length"] = (
        f"Repeats at equal length are those expected in a list of {length} words, the median "
        "length here. Longer lists have more repeats anyway, so this is the fair way to compare."
    )
    found |= {p.symbol: p.explanation for p in results.model.measures.values() if p.explanation}
    found |= {p.symbol: p.explanation for p in results.model.parameters("sample") if p.explanation}
    if len(results.score_contrasts):
        found["classic scores"] = (
            "The classic scores are counted from the lists, with no model. Perseverations are "
            "repeats, CI is a confidence interval, and d is a difference in SDs."
        )
    return found if results.fit.is_point else found | INTERVALS

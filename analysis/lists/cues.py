"""What the cues of a foraging fit explain: of each word, and of a whole task."""

from dataclasses import replace

import numpy as np
import pandas as pd

from ...inference.result import ListFit
from ...models.draws import each_draw
from ...models.lists.binding import predictions
from ...models.lists.families.foraging.family import CLUSTERING, Foraging
from ...models.lists.families.foraging.urns import ForagingUrns
from .switch_rules import to_previous

GAIN_DRAWS, ROUTE_DRAWS = 20, 200
# In nats a word. Meaning gains about 0.5 on animals.
LEAST_GAIN = 0.02


def cue_gains(fit: ListFit) -> pd.DataFrame:
    """For each task: how much likelier the cues make its words, in nats a word, than no cue."""
    fitted = predictions(fit.model, fit.data)
    design, padded, gains = fitted.design, fit.data.padded(), []
    for draw in each_draw(fit.spaced_draws(1 if fit.is_point else GAIN_DRAWS)):
        urns, who = fitted.urns(draw), fitted.speakers(draw, design)
        uncued = replace(who, values={**who.values, CLUSTERING.name: 0.0})
        gains.append(urns.log_probability(padded, who) - urns.log_probability(padded, uncued))
    task = np.array(design.levels)[design.level_index] if design.compares_tasks else ""
    lists = pd.DataFrame({"category": task, "gain": np.mean(gains, 0), "words": fit.data.lengths})
    table = lists.groupby("category", sort=False, as_index=False).sum()
    table["gain"] /= table.pop("words")
    return table.assign(explains=table["gain"] >= LEAST_GAIN)


def by_cue(fit: ListFit) -> pd.DataFrame:
    """For each response: the probability of each route, the likeliest, and the similarities."""
    lists, fitted = fit.data, predictions(fit.model, fit.data)
    family = fitted.model.family
    assert isinstance(family, Foraging)
    pairs, owner = family.pairs(lists), lists.list_index
    places = np.full((len(owner), len(family.cues), family.lags), -1)
    for cue, lag in np.ndindex(places.shape[1:]):
        later = np.flatnonzero(lists.positions > lag)
        cueing, said = lists.codes[later - lag - 1], lists.codes[later]
        places[later, cue, lag] = pairs.edge_places(cueing, said, cue)

    routes = np.zeros((len(owner), 1 + len(family.cues)))
    for draw in (chosen := list(each_draw(fit.spaced_draws(1 if fit.is_point else ROUTE_DRAWS)))):
        urns, switch = fitted.urns(draw), fitted.switches(draw)[:, None]
        assert isinstance(urns, ForagingUrns)
        shares = urns.cue_shares(places, fitted.speakers(draw, fitted.design), owner)
        routes += np.hstack([switch, (1 - switch) * shares]) / len(chosen)
    names = np.array(["switch", *family.cues], object)
    table = pd.DataFrame(routes, columns=[f"p_{name}" for name in names])
    table["came_by"] = pd.Series(names[routes.argmax(axis=1)]).where(lists.positions > 0)
    for name in (name for name in family.cues if name in lists.cues):
        cue = lists.cues[name]
        similarity = np.array(cue.among(lists.items))
        unknown = [item not in (cue.table or ()) for item in lists.items]
        similarity[unknown] = similarity[:, unknown] = np.nan
        np.fill_diagonal(similarity, np.nan)
        steps = to_previous(lists.padded(), similarity)
        table[f"similarity_{name}"] = steps[owner, lists.positions]
    return table

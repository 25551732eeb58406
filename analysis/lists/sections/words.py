"""Which words come readily, any learned network, and the SWIRL paper's own analysis."""

import numpy as np
import pandas as pd

from ....data import Lists
from ....data.privacy import LEAST_SAYING
from ..paper import divergence_table
from ..words import item_sizes, network_edges
from .section import Examined, Section, Tables, of_enough


def each_response(lists: Lists) -> pd.DataFrame:
    return lists.table.iloc[lists.list_index].assign(item=np.array(lists.items)[lists.codes])


def _numbers(study: Examined) -> Tables:
    fit, (mle, sizes) = study.fit, study.group_mle
    found = {"items": item_sizes(fit), "group_mle": mle}
    if study.model.family.has_network:
        found["edges"] = network_edges(fit)
    if study.corpus is not None:
        found["divergences"] = divergence_table(fit, sizes, study.corpus, study.questions.reference)
    return found


def _thinned(study: Examined) -> Tables:
    said = each_response(study.lists)
    steps = said.assign(source=said["item"], target=said.groupby("list")["item"].shift())
    turned = steps.rename(columns={"source": "target", "target": "source"})
    pairs = pd.concat([steps, turned])[["subject", "source", "target"]]
    return {
        "items": of_enough(study["items"], said[["subject", "item"]], LEAST_SAYING),
        "edges": of_enough(study["edges"], pairs),
    }


WORDS = Section(
    "words",
    _numbers,
    shared=("items", "edges", "group_mle", "divergences"),
    in_json=("divergences",),
    thinned=_thinned,
)

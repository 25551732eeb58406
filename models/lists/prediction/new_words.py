"""New people's lists in a fit's terms, with room in the urn for the words that it never saw."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from ....data import Lists
from ....data.arrays import Floats, Integers
from ...backend.density import SAMPLE
from ...draws import Draw, as_arrays
from ...regression.design import Design
from ..terms.sizes import of_urns
from ..urns import Urns
from .open_vocabulary import NewWords
from .predict import Predictions

LEAST_NEW_WORDS = 200
# In norms' draws: each urn's share for new words, and what some groups have beyond that for the
# words that the norms leave out.
UNSEEN_SHARE, LEFT_OUT_SHARE = "unseen_share", "left_out_share"


@dataclass(frozen=True)
class Newcomers:
    """Lists in a fit's item numbers. A person's words that it never saw come after those."""

    padded: Integers
    design: Design
    # For each category: the fit's items that were said just once, and those in its urn that nobody
    # said. The singletons estimate the share of all unsaid words, including those in the urn.
    singletons: np.ndarray | None = None
    unsaid: np.ndarray | None = None
    new_words: int = 0
    # As `wait_bounds` gives them. Without them, a model of times scores the words alone.
    waits: Floats | None = None
    # After `with_real_words`: the share of new words that are no words of the language.
    unlisted: float | None = None

    @classmethod
    def of(
        cls, fit: Predictions, lists: Lists, design: Design, *, unsaid_in_urn: bool = False
    ) -> "Newcomers":
        """With `unsaid_in_urn`, a word of a fixed vocabulary is known even if nobody said it."""
        known, fitted = fit.lists, fit.design
        counts = np.zeros((max(1, len(fitted.categories)), len(known.items)))
        np.add.at(counts, (fitted.category_index[known.list_index], known.codes), 1)
        unsaid = (counts == 0) & unsaid_in_urn
        # Another lab's 'polarbear' is 'polar bear'.
        numbers = lists.spelling.look_up(
            lists.items, {word: k for k, word in enumerate(known.items)}
        )
        codes = np.array([numbers.get(item, -1) for item in lists.items], np.int64)[lists.codes]
        owner = lists.list_index
        is_new = (codes < 0) | ~((counts > 0) | unsaid)[design.category_index[owner], codes]
        new = pd.DataFrame({"person": design.subject_index[owner], "word": lists.codes})[is_new]
        order = new.groupby("person")["word"].transform(lambda words: pd.factorize(words)[0])
        codes[is_new] = len(known.items) + order.to_numpy(dtype=int)
        padded = lists.padded()
        padded[owner, lists.positions] = codes
        rarest = np.where(counts > 0, counts, np.inf).min(axis=1, keepdims=True)
        room = max(LEAST_NEW_WORDS, int(codes.max(initial=0)) + 1 - len(known.items))
        return cls(padded, design, counts == rarest, unsaid, room, fit.wait_bounds(lists))

    def unseen_share(self, shares: Floats) -> Floats:
        """For each urn, after Good and Turing: as much again as the words that were said once.

        Every group gets the same. Otherwise a misspelt word would be evidence for one of them.
        """
        assert self.singletons is not None
        assert self.unsaid is not None
        usual = shares.reshape(-1, *self.singletons.shape).mean(axis=0)
        once, taken = ((usual * marked).sum(axis=1) for marked in (self.singletons, self.unsaid))
        left = np.maximum(once - taken, once / self.singletons.sum(axis=1))
        return np.tile(left / (1 + left), len(shares) // len(left))

    def mean_unseen_share(self, draws: xr.Dataset) -> Floats:
        """For each urn, over the draws."""
        means = draws[[name for name in draws if str(name).startswith("sizes")]].mean(SAMPLE)
        sizes = of_urns("sizes", as_arrays(means), self.design)
        if UNSEEN_SHARE in draws:
            return np.full(len(sizes), draws[UNSEEN_SHARE].mean().item())
        return self.unseen_share(sizes)

    def urns(self, fitted: Predictions, draw: Draw) -> Urns:
        """The fit's, with room for these people's new words."""
        urns = fitted.urns(draw)
        if not self.new_words:
            return urns
        unseen = draw[UNSEEN_SHARE] if UNSEEN_SHARE in draw else self.unseen_share(urns.shares)
        shares = np.broadcast_to(unseen, len(urns.shares))[:, None]
        if self.unlisted is not None:
            real = (1 - self.unlisted) * shares + draw[LEFT_OUT_SHARE][:, None]
            shares = np.hstack([self.unlisted * shares, np.maximum(real, 1e-12)])
        return urns.with_new_words(shares.repeat(self.new_words, axis=1) / self.new_words)

    def with_real_words(self, lists: Lists, n_known: int, rule: NewWords) -> "Newcomers":
        """For norms of several groups. A new word that the corpus has may be one of those that the
        norms leave out, which some groups say more. Such words get items of their own."""
        padded, places = self.padded.copy(), (lists.list_index, lists.positions)
        is_new = padded[places] >= n_known
        is_real = np.array(
            [rule.is_listed(lists.items[code]) for code in lists.codes[is_new]], bool
        )
        padded[places[0][is_new], places[1][is_new]] += self.new_words * is_real
        return replace(self, padded=padded, unlisted=rule.unlisted)

    def new_words_in(self, lists: Lists, n_known: int) -> pd.DataFrame:
        """A row for each person's first use of a new word in a category, which is a number.

        The urn gives the chance of one new item. `alternatives` is how many it could have been.
        """
        owner = lists.list_index
        said = {
            "subject": lists.table["subject"].to_numpy()[owner],
            "category": self.design.category_index[owner],
            "item": np.array(lists.items, object)[lists.codes],
        }
        new = pd.DataFrame(said)[self.padded[owner, lists.positions] >= n_known].drop_duplicates()
        used = new.groupby(["subject", "category"]).cumcount()
        return new.assign(alternatives=self.new_words - used)

    def in_each_group(self) -> "Newcomers":
        """Everyone once for each group, as if they were so many people."""
        design, count = self.design, len(self.design.groups)
        lists = np.tile(np.arange(len(self.padded)), count)
        group = np.arange(count).repeat(len(self.padded))
        rows: Any = {
            n: getattr(design, n)[lists] for n in ("level_index", "values", "category_index")
        }
        who = design.subject_index[lists] + group * len(design.subjects)
        design = replace(
            design, subjects=design.subjects * count, subject_index=who, group_index=group, **rows
        )
        waits = None if self.waits is None else self.waits[lists]
        return replace(self, padded=self.padded[lists], design=design, waits=waits)

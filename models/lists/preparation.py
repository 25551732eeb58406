"""Making lists ready for a model: who is left out, a similarity, and each category's task."""

from collections.abc import Mapping, Sequence

from ...data import Lists, SwirlError, limits
from ...data.errors import some
from ...data.lists.dataset import with_cues
from ...data.lists.visits import with_levels
from ...data.text import normalise_word
from ..regression.design import TASK, within_levels
from ..regression.formula import read_formula
from ..regression.preparation import check_formula, with_predictors
from .foraging.waits import has_waits
from .options import Options
from .terms.norms import suited_categories

# The most items whose full network NUTS samples in a few minutes.
WORKABLE_ITEMS = 60
# Past this, NUTS is slow, and Laplace's method overstates the associations' SD (see `Marginal`).
LARGE_NETWORK = 90


def prepare(model: Options, lists: Lists) -> Lists:
    if not isinstance(lists, Lists):
        raise SwirlError("A list model needs what read_lists returns. Pass the data to it first.")
    lists = _with_categories_checked(model, lists)
    if model.by_group and lists.groups:
        lists = lists.leave_out((lists.table["group"] == "").to_numpy(), "no group")
    columns = list(lists.variables.columns)
    check_formula(lists, read_formula(model.formula), model.covariates, columns, "list")
    lists = with_predictors(lists, model.covariates, model.within, model.by_group)
    if model.within not in (None, TASK):
        lists = with_levels(lists, str(model.within), within_levels(lists, str(model.within)))
    if len(lists.items) < 2 or not len(lists.codes):
        raise SwirlError(
            f"{lists.log.source}: the lists hold fewer than two different items, so there is "
            "no choice to model. Check --item-column."
        )
    if model.prior_from:
        suited_categories(model.prior_from, lists, model.language)
    if model.personal_sizes and lists.table.groupby("subject")["group"].nunique().max() > 1:
        raise SwirlError("Personal sizes need each person in one group. See --within.")
    if model.foraging:
        check_times(lists, model.times, model.time_limit)
        if model.times:
            check_all_timed(lists, model.by_group, model.within)
        return with_cues(lists, model.cues, model.language)
    needed = model.runs and not model.prior_from
    return with_similarity(lists, needed=needed) if model.has_cueing else lists


def _with_categories_checked(model: Options, lists: Lists) -> Lists:
    """Only a joint fit may have several categories. Its lists gain the column `TASK`."""
    if model.joint:
        lists = with_tasks(lists, model.tasks)
        if model.within not in (None, TASK) and (tasks := lists.variable(TASK)).nunique() > 1:
            raise SwirlError(
                f"A joint fit compares its tasks ({some(tasks.unique())}) or --within, not "
                f"both. Gather the categories in one task with --tasks, pass {model.within} "
                "under --covariates, or leave out --joint."
            )
    elif len(lists.categories) > 1:
        raise SwirlError(
            f"{lists.log.source} has several categories ({some(lists.categories)}), which "
            "never share one urn. Choose one with --category, or give --joint."
        )
    return lists


def with_similarity(lists: Lists, *, needed: bool) -> Lists:
    limits.check(lists.log.source, len(lists.items), limits.RELATED_ITEMS, "items to relate")
    if lists.similarity is None:
        lists = lists.with_similarity("minilm")
    if needed and (lists.similarity is None or lists.similarity.table is None):
        raise SwirlError(
            "The model 'runs' needs to know which words are alike, though 'network' does not. Give "
            "--similarity a file, 'minilm' or 'spelling'."
        )
    return lists


def refuse_full_network(lists: Lists) -> None:
    count = len(lists.items)
    if count > LARGE_NETWORK:
        raise SwirlError(
            f"A network of all {count:,} items has {(edges := count * (count - 1) // 2):,} "
            f"associations. NUTS would be slow, and its draws would take {edges * 32e-6:.1f} GB. "
            f"Link only the commonest items, with --network-items {WORKABLE_ITEMS}; or fit all of "
            f"them by --method advi or map. To go ahead anyway, give --network-items {count}."
        )


def refuse_large_network_by_laplace(lists: Lists, linked: int | None) -> None:
    count = min(linked or len(lists.items), len(lists.items))
    if count > LARGE_NETWORK:
        raise SwirlError(
            f"Laplace’s method is unreliable for a network of more than {LARGE_NETWORK} "
            f"items, and this one has {count:,}. Link only the commonest, with --network-items "
            f"{WORKABLE_ITEMS}; or fit all of them by --method advi or map."
        )


def with_tasks(lists: Lists, tasks: Mapping[str, Sequence[str]]) -> Lists:
    """Categories that `tasks` does not name are tasks of their own, but letters make one."""
    table = lists.table
    if len(lists.categories) < 2 or (table["category"] == "").any():
        raise SwirlError(
            f"{lists.log.source}: --joint needs several categories, one for every list."
        )
    named = [(normalise_word(name), task) for task, names in tasks.items() for name in names]
    if unknown := dict(named).keys() - set(map(normalise_word, lists.categories)):
        raise SwirlError(
            f"--tasks names {some(sorted(unknown))}, but the categories are: "
            f"{some(lists.categories)}."
        )
    if len(dict(named)) < len(named):
        raise SwirlError("--tasks puts one category in two tasks.")
    usual = table["category"].mask(table["letter"] != "", "letters")
    task_of, both = dict(named), zip(table["category"], usual, strict=True)
    return lists.with_variable(TASK, (task_of.get(normalise_word(name), own) for name, own in both))


def check_times(lists: Lists, is_wanted: bool, limit: float | None) -> None:
    """Times that enter a likelihood must have been read with certainty."""
    if is_wanted and has_waits(lists) and lists.log.time_doubts:
        doubts = " ".join(lists.log.time_doubts)
        raise SwirlError(f"{lists.log.source}: {doubts} To fit the words alone, give --no-times.")
    if limit is not None and not has_waits(lists):
        which = f"the lists of {some(lists.categories)}" if lists.categories else "the lists"
        raise SwirlError(
            f"{lists.log.source}: --time-limit needs response times, and {which} have none. Name "
            "them with --time-column, or leave out --time-limit."
        )


def check_all_timed(lists: Lists, by_group: bool, within: str | None) -> None:
    """The speed of a group, visit or category with no times would be only its prior."""
    if not has_waits(lists):
        return
    columns = [lists.table["category"]]
    if by_group:
        columns.append(lists.table["group"])
    if within:
        columns.append(lists.variable(within))
    for labels in columns:
        for name in labels.unique():
            if not has_waits(lists.take((labels == name).to_numpy())):
                raise SwirlError(
                    f"{lists.log.source}: no list of {name} has times, so its speed cannot be "
                    "compared with the others'. Give --no-times, or leave those lists out."
                )

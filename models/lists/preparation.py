"""Making lists ready for a model: who is left out, and each category's task."""

from collections.abc import Mapping, Sequence

from ...data import Lists, SwirlError
from ...data.errors import some
from ...data.lists.visits import with_levels
from ...data.text import normalise_word
from ..regression.design import TASK, within_levels
from ..regression.formula import read_formula
from ..regression.preparation import check_formula, with_predictors
from .families.registry import family_of
from .options import Options
from .terms.norms import suited_categories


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
    return family_of(model).prepare(model, lists)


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

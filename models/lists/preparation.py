"""What some list models need added to the lists: a similarity, or each category's task."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from ...data import Lists, SwirlError, limits, vectors
from ...data.errors import install_command, some
from ...data.text import fold

TASK = "task"
# The most items whose full network NUTS samples in a few minutes.
WORKABLE_ITEMS = 60
CHOSEN = (
    "No similarity was named, so swirlmc chose by what is installed and what the file holds: "
    "--similarity {}. Another computer may choose another, and so fit another model."
)


def default_similarity(lists: Lists) -> str | None:
    if vectors.has_minilm():
        return "minilm"
    if lists.lexicon.scheme:
        return "scheme"
    return "spelling" if (lists.table["letter"] != "").all() else None


def similarity_choice(lists: Lists) -> str:
    """What the reader must be told if swirlmc chose the similarity."""
    return next((note for note in lists.log.notes if note.startswith(CHOSEN[:20])), "")


def with_similarity(lists: Lists, *, needed: bool) -> Lists:
    limits.check(lists.log.source, len(lists.items), limits.RELATED_ITEMS, "items to relate")
    if lists.similarity is None:
        name = default_similarity(lists) or "none"
        lists = lists.with_similarity(name)
        lists = replace(
            lists, log=replace(lists.log, notes=(*lists.log.notes, CHOSEN.format(name)))
        )
    if needed and (lists.similarity is None or lists.similarity.table is None):
        raise SwirlError(
            "The model 'runs' needs to know which words are alike, though 'network' does not. Give "
            f"--similarity a file or 'spelling', or for MiniLM run: {install_command('vectors')}"
        )
    return lists


def refuse_full_network(lists: Lists) -> None:
    count = len(lists.items)
    if count > 1.5 * WORKABLE_ITEMS:
        raise SwirlError(
            f"A network of all {count:,} items has {(edges := count * (count - 1) // 2):,} "
            f"associations. NUTS would be slow, and its draws would take {edges * 32e-6:.1f} GB. "
            f"Link only the commonest items, with --network-items {WORKABLE_ITEMS}; or fit all of "
            f"them by --method advi or map. To go ahead anyway, give --network-items {count}."
        )


def with_tasks(lists: Lists, tasks: Mapping[str, Sequence[str]]) -> Lists:
    """Categories that `tasks` does not name are tasks of their own, but letters make one."""
    table = lists.table
    if len(lists.categories) < 2 or (table["category"] == "").any():
        raise SwirlError(
            f"{lists.log.source}: --joint needs several categories, one for every list."
        )
    named = [(fold(name), task) for task, names in tasks.items() for name in names]
    if unknown := dict(named).keys() - set(map(fold, lists.categories)):
        raise SwirlError(
            f"--tasks names {some(sorted(unknown))}, but the categories are: "
            f"{some(lists.categories)}."
        )
    if len(dict(named)) < len(named):
        raise SwirlError("--tasks puts one category in two tasks.")
    usual = table["category"].mask(table["letter"] != "", "letters")
    task_of, both = dict(named), zip(table["category"], usual, strict=True)
    return lists.with_variable(TASK, (task_of.get(fold(name), own) for name, own in both))

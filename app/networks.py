"""`networks`: whether the groups' semantic networks differ."""

from pathlib import Path

from .. import analysis
from .options import (
    Json,
    Language,
    ListOptions,
    ReferenceGroup,
    Seed,
)
from .output import Overwrite, command, destination, finish


def networks(
    lists: list[Path],
    /,
    *,
    out: Path | None = None,
    reference: ReferenceGroup = None,
    words: int | None = None,
    links: int | None = None,
    prior_from: str | None = None,
    language: Language = None,
    shuffles: int = 1999,
    seed: Seed = 1,
    overwrite: Overwrite = False,
    as_json: Json = False,
    options: ListOptions | None = None,
) -> None:
    """Estimate each group's semantic network, and test whether they differ.

    Parameters
    ----------
    lists
        The fluency lists, of one category.
    out
        A folder for report.html, results.json, tables/, figures/ and graphs/.
    words
        How many of the commonest words to link (default: up to 60, as the lists support).
    links
        How many links each network has (default: two or three a word, as the lists support).
    prior_from
        A prior on associations from another sample: english-animals, or a file from 'swirlmc
        norms'. No word vectors are used unless you give --similarity.
    shuffles
        How many times to shuffle people between the groups.
    """
    from ..analysis.reports.networks.networks_page import page
    from ..data import SwirlError

    options = options or ListOptions()
    if options.selection.within:
        raise SwirlError("networks takes no --within. Choose one visit with --where.")
    data = options.read(lists, language)
    output = destination(out, "networks", overwrite)
    result = analysis.compare_networks(
        data,
        reference=reference,
        words=words,
        links=links,
        prior_from=prior_from,
        shuffles=shuffles,
        seed=seed,
    )
    finish(page(result, command()), output, as_json, ["measures", "contrasts"])

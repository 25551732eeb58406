"""From a transcript to a row for each word that the participant said."""

import re
from pathlib import Path

import numpy as np
import pandas as pd

from ..errors import some
from ..log import ReadingMessages
from ..tables import Table
from ..text import name_key, to_numbers
from ..transcripts import COLUMNS, is_examiner
from ..unread import account, skip
from .options import ReadOptions
from .responses import Responses
from .rivals import UnclearReadingError

# Aligners' marks for silence, and TotalRecall's for a sound that is no word.
SILENCES = r"(?i)sil|sp|spn|<sil>|<eps>|<p:>|silent|silence|<>|vv"
# A note in brackets stays whole. An ellipsis may be a hesitation inside a name.
WORD = re.compile(
    r"([\[(<][^\])>]*[\])>]|(?:[^\s,;.?!…，。、；]|\.(?=\w))+)(\s*(?:\.\.\.|…))?\s*([,;.?!，。、；]*)"
)


def spoken_words(table: Table, options: ReadOptions, messages: ReadingMessages) -> Responses:
    """`pause` is the seconds since the last word: NaN inside a stretch, infinite after a mark."""
    body = table.below_header(0)
    body = body.assign(**{name: body.get(name, "") for name in (*COLUMNS, "category", "group")})
    said = body.assign(onset=to_numbers(body["onset"]), offset=to_numbers(body["offset"]))
    is_silence = said["item"].str.fullmatch(SILENCES)
    is_outside = (said["category"] == "") & any(said["category"])
    is_other = said["speaker"].isin(_other_speakers(table, said, options, messages))
    skip(said.index[is_outside], "outside the gems", messages)
    skip(said.index[is_other], f"said by {some(said['speaker'][is_other].unique())}", messages)
    skip(said.index[is_silence], f"silence: {some(said['item'][is_silence].unique())}", messages)
    own = said[~(is_silence | is_outside | is_other)]
    messages.unread += account(table, body, own.index, body.columns, messages, header=[1])

    if options.from_prompt or own["category"].nunique() > 1:
        firsts = own.index.to_series().groupby(own["category"]).transform("first")
        # The examiner's last words count only if they came after the task before.
        turn = pd.Series(said.index.isin(own.index), said.index).cumsum()
        starts = said["offset"].where(is_other).groupby(turn).ffill().shift()[firsts].to_numpy()
        own = own.assign(start=starts)
        messages.notes.append("Times count from the end of the examiner's words before each list.")
    else:
        own = own.assign(start=0.0)
        messages.notes.append("Times count from the start of the recording (see --from-prompt).")

    rows, end = [], -np.inf
    for row, text, onset, offset, start in own[["item", "onset", "offset", "start"]].itertuples():
        is_whole = options.as_written and table.speech == "labels"
        pause, time = np.nan_to_num(onset - end, nan=np.inf, posinf=np.inf), round(onset - start, 6)
        for word, _, mark in [(text, "", ".")] if is_whole else WORD.findall(text):
            rows.append((row, word, str(time), pause))
            pause, time = np.inf if mark else np.nan, np.nan
        end = -np.inf if pause == np.inf else offset
    cells = pd.DataFrame(rows or [(1, "", "", np.inf)], columns=["row", "item", "time", "pause"])
    for role in ("category", "group"):
        cells[role] = own[role].reindex(cells["row"], fill_value="").to_numpy()
    cells["subject"], cells["is_label"] = Path(table.name).stem, table.speech == "labels"
    described = {"subject": "the file's name", "item": "the words", "time": "onset"}
    other = pd.DataFrame(index=cells.index)
    return Responses("a transcript", described, cells, other, [], "onset", "s")


def _other_speakers(
    table: Table, said: pd.DataFrame, options: ReadOptions, messages: ReadingMessages
) -> list[str]:
    """A recogniser only numbers its speakers. The one who lists says many words on their own."""
    every = [name for name in said["speaker"].unique() if name]
    stem, wanted = name_key(Path(table.name).stem), [x.rpartition("=") for x in options.speaker]
    names = [name for file, _, name in wanted if name_key(file) == stem]
    if names := names or [name for file, _, name in wanted if not file]:
        if not (own := [x for x in every if name_key(x) in map(name_key, names)]):
            raise table.error(
                f"it has no speaker '{names[0]}' (--speaker). It has: {some(every) or 'none'}."
            )
        return [name for name in every if name not in own]
    candidates = [name for name in every if not is_examiner(name)]
    if len(candidates) < 2:
        return [name for name in every if name not in candidates]
    is_apart = said["onset"] - said["offset"].shift() > 0.5
    text = said["item"].mask(is_apart, ", " + said["item"]).groupby(said["speaker"]).agg(" ".join)
    parts = text[candidates].map(lambda own: re.split(r"[,;.?!]", own))
    counts = parts.map(lambda own: sum(0 < len(x.split()) < 3 for x in own)).sort_values(
        ascending=False
    )
    if counts.iloc[0] < max(2 * counts.iloc[1], 3):
        problem = table.error("it is unclear which speaker is the participant.")
        rivals = [
            {"speaker": ",".join([*options.speaker, f"{Path(table.name).stem}={x}"])}
            for x in counts.index
        ]
        raise UnclearReadingError(
            problem, rivals, f"Give --speaker {rivals[0]['speaker']}, or another."
        )
    messages.warnings.append(
        f"{counts.index[0]} was taken for the participant, having said the most words on their "
        "own. --speaker changes that."
    )
    return [name for name in every if name != counts.index[0]]

"""Transcripts as a table with a row for each stretch of speech: speaker, item, onset and offset."""

import html
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from .errors import SwirlError, some
from .grid import Table, chosen, from_frame
from .log import Unread
from .text import name_key

type Stretch = tuple[str, str, float | None, float | None]

COLUMNS = ["speaker", "item", "onset", "offset"]
WORD_TIERS = re.compile("(words?|responses?|items?)$|^(par|participant|patient|subject)$")
EXAMINERS = re.compile(
    r"^(inv|exa|exp|int|ra)\d*$|examiner|investigator|interviewer|experimenter|researcher|"
    "clinician|tester|therapist"
)
# As WhisperX writes a speaker, and as people type one.
SPEAKER = re.compile(r"\s*(?:\[\[(.+?)\]\]|\[(.+?)\]:|(\w+(?: \d+)?):\s)\s*")


def transcript(name: str, text: str, parsed: Any, choice: str | None) -> Table | None:
    """None if it is not one. `parsed` is its JSON, if any, and `choice` names a tier."""
    start = text[:1000].lstrip()
    try:
        if isinstance(parsed, dict) and "segments" in parsed:
            return of_stretches(name, _of_whisper(parsed["segments"]), "Whisper's JSON", "text")
        if start.startswith('File type = "ooTextFile') and "TextGrid" in start[:100]:
            return of_tiers(name, _of_praat(text), choice, "a Praat TextGrid")
        if start.startswith("<") and "<ANNOTATION_DOCUMENT" in start:
            return of_tiers(name, _of_elan(text), choice, "an ELAN file")
        if start.startswith(("@UTF8", "@Begin")) or Path(name).suffix.lower() == ".cha":
            return _of_chat(name, "\n".join(text.splitlines()))
        if start.startswith("WEBVTT") or re.match(r"\d+\s+[\d:,.]+ --> ", start):
            return of_stretches(name, _of_subtitles(text.strip()), "subtitles", "text")
    except SwirlError:
        raise
    # These libraries raise errors of many kinds on a damaged file.
    except Exception as error:
        raise SwirlError(f"{name} is a damaged transcript ({error}). Export it again.") from error
    return None


def of_stretches(name: str, stretches: Iterable[Stretch], form: str, speech: str) -> Table:
    frame = pd.DataFrame(list(stretches) or [("", "", None, None)], columns=COLUMNS)
    return from_frame(name, frame, form, speech=speech)


def with_speaker(text: str, onset: float, offset: float, speaker: str = "") -> Stretch:
    if found := SPEAKER.match(text):
        speaker, text = next(filter(None, found.groups())), text[found.end() :]
    return speaker, text, onset, offset


def of_tiers(
    name: str, tiers: Sequence[tuple[str, list[Stretch]]], choice: str | None, form: str
) -> Table:
    """The tier of responses, with the examiner's, which shows when the task began."""
    titles = [title for title, _ in tiers]
    filled = [k for k, (_, own) in enumerate(tiers) if own] or list(range(len(tiers)))
    asking = [k for k in filled if is_examiner(tiers[k][1][0][0] if tiers[k][1] else "")]
    others = [k for k in filled if k not in asking]
    usual = [k for k in others if WORD_TIERS.search(name_key(titles[k]))] or others
    place = usual[0] if len(usual) == 1 and not choice else chosen(name, titles, choice, "tier")
    said = [("", *stretch[1:]) for stretch in tiers[place][1]]
    said += [stretch for k in asking if k != place for stretch in tiers[k][1]]
    said.sort(key=lambda stretch: stretch[2] or 0)
    unread = (Unread(f"tier '{titles[k]}'", len(tiers[k][1])) for k in others if k != place)
    table = of_stretches(name, said, f"tier '{titles[place]}' of {form}", "labels")
    return replace(table, unread=tuple(unread))


def is_examiner(speaker: str) -> bool:
    return any(EXAMINERS.search(part) for part in re.findall(r"[^\W_]+", speaker.lower()))


def _of_whisper(segments: list[dict[str, Any]]) -> Iterator[Stretch]:
    for segment in segments:
        speaker, text = segment.get("speaker", ""), segment.get("text")
        words = [(x.get("word", x.get("text", "")), x) for x in segment.get("words") or ()]
        # Someone who corrects the text by hand seldom corrects its timed words too.
        if not words or (text and name_key(text) != name_key("".join(w for w, _ in words))):
            yield speaker, text or "", segment.get("start"), segment.get("end")
        else:
            yield from (
                (x.get("speaker", speaker), w, x.get("start"), x.get("end")) for w, x in words
            )


def _of_praat(text: str) -> list[tuple[str, list[Stretch]]]:
    from rustling.textgrid import IntervalTier, TextGrid

    tiers = []
    for tier in TextGrid.from_strs([text], parallel=False).tiers()[0]:
        if isinstance(tier, IntervalTier):
            own: list[Stretch] = [(tier.name, x.text, x.xmin, x.xmax) for x in tier.intervals]
        else:
            own = [(tier.name, x.mark, x.number, None) for x in tier.points]
        tiers.append((tier.name, [stretch for stretch in own if stretch[1].strip()]))
    return tiers


def _of_elan(text: str) -> list[tuple[str, list[Stretch]]]:
    from rustling.elan import ELAN

    tiers = []
    for title, tier in ELAN.from_strs([text], parallel=False).tiers()[0].items():
        speaker = f"{title} {tier.participant}".strip()
        own = [(speaker, x.value, *_seconds(x.start_time, x.end_time)) for x in tier.annotations]
        tiers.append((title, [stretch for stretch in own if stretch[1].strip()]))
    return tiers


def _seconds(start: int | None, end: int | None) -> tuple[float | None, float | None]:
    return None if start is None else start / 1000, None if end is None else end / 1000


def _of_subtitles(text: str) -> Iterator[Stretch]:
    import webvtt

    lines = [line.strip() for line in text.splitlines()]
    cues = webvtt.from_buffer(lines, format="vtt" if text.startswith("WEBVTT") else "srt")
    # The library passes over a cue that is badly formed, or takes it for the text of the last.
    if len(cues) != sum(bool(re.match(r"[\d:.,]+\s*-+>", line)) for line in lines):
        raise ValueError("a cue lacks its number or its times")
    is_highlighted = any("<u>" in cue.raw_text for cue in cues[:3])
    for cue in cues:
        onset, offset = (pd.Timedelta(time).total_seconds() for time in (cue.start, cue.end))
        speaker, said, *_ = with_speaker(html.unescape(cue.text), onset, offset, cue.voice or "")
        # Whisper's --highlight_words repeats a line for each of its words, and underlines that one.
        if is_highlighted:
            said = " ".join(re.findall(r"<u>(.*?)</u>", cue.raw_text, re.DOTALL))
        yield speaker, said, onset, offset


def _of_chat(name: str, text: str) -> Table:
    """Gems (@G or @Bg) give the categories. The library leaves out fillers and retraced words."""
    from rustling.chat import CHAT, ChangeableHeader

    chat = CHAT.from_strs([text], parallel=False, strict=False, mor_tier=None, gra_tier=None)
    people = {person.code: person for person in chat.participants()}
    rows, gem, retraced = [], "", []
    for line in chat.utterances():
        if isinstance(mark := line.changeable_header, ChangeableHeader.G | ChangeableHeader.Bg):
            gem = mark.value or ""
        elif isinstance(mark, ChangeableHeader.Eg):
            gem = ""
        if not (code := line.participant):
            continue
        tiers, person = line.tiers or {}, people.get(code)
        speaker = f"{code} ({person.role})" if person and is_examiner(person.role) else code
        if not is_examiner(speaker):
            retraced += re.findall(r"(?:<[^<>]*>|\S+) \[(?:/+|e|x \d+)\]", tiers[code])
        # Tokens that start with + end an utterance, and inside a word it joins a compound.
        said = " ".join(x.word.replace("+", "_") for x in line.tokens or () if x.word[0] != "+")
        parts = re.findall(r"\w\S*(?: [^\w\s]+)*", said)
        marks = re.findall(r"\x15(\d+)_(\d+)\x15", tiers.get("%wor", ""))
        times: list[Any] = [tuple(map(int, mark)) for mark in marks]
        if not times or len(times) != len(parts):
            parts, times = [said], [line.time_marks or (None, None)]
        for part, own in zip(parts, times, strict=True):
            rows.append((speaker, part, *_seconds(*own), gem, person and person.group))
    if not rows:
        raise ValueError("nobody speaks in it")
    warning = f"Not counted, as CHAT marks them retraced, repeated or excluded: {some(retraced)}."
    frame = pd.DataFrame(rows, columns=[*COLUMNS, "category", "group"])
    warnings = (warning,) if retraced else ()
    return from_frame(name, frame, "a CHAT transcript", speech="text", warnings=warnings)

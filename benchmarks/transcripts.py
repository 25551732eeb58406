"""How well a transcript's words are joined into responses. Real lists are written as subtitles."""

import tempfile
from collections import Counter
from pathlib import Path

from measure import DATA

from swirlmc.data import read_lists

FILES = ["nour2023/lists.csv", "kumar2024/reed_animals_RTs.csv", "kumar2024/reed_foods_RTs.csv"]

if __name__ == "__main__":
    for file in FILES:
        category = "animals" if file.startswith("nour") else None
        lists = [words for words in read_lists(DATA / file, category=category) if words]
        phrases = sum(" " in word for words in lists for word in words)
        for form, between in [("commas", ", "), ("spaces only", " ")]:
            with tempfile.TemporaryDirectory() as folder:
                for number, words in enumerate(lists):
                    cue = f"1\n00:00:01,000 --> 00:03:00,000\n{between.join(words)}\n"
                    Path(folder, f"{number}.srt").write_text(cue, "utf-8")
                found = read_lists(folder)
            lost = sum(
                (Counter(a) - Counter(b) for a, b in zip(lists, found, strict=True)), Counter()
            )
            split = sum(count for word, count in lost.items() if " " in word)
            print(
                f"{file}, {form}: {1 - lost.total() / sum(map(len, lists)):.1%} of the responses "
                f"came back, and {1 - split / phrases:.1%} of the {phrases} with several words"
            )

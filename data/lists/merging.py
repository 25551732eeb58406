"""Which of one category's responses are forms of one word, and which form stands for them."""

import re
from collections.abc import Mapping

from ..spelling import Spelling, without_end_marks

# How often each word was said.
type Counts = Mapping[str, int]


def usual_spellings(counts: Counts, spelling: Spelling) -> dict[str, str]:
    """For forms that differ only in hyphens, spaces or the marks at their ends: the commonest."""
    forms: dict[str, dict[str, int]] = {}
    for word, count in counts.items():
        own, bare = forms.setdefault(spelling.joined(word), {}), without_end_marks(word)
        # '[door slams]' is a note, unless someone gave those words as a response.
        if not re.fullmatch(r"[\[(<{].*[\])>}]", word):
            own[bare] = own.get(bare, 0) + count
    usual = {
        key: min(own, key=lambda form: (-own[form], -form.count(" "), form))
        for key, own in forms.items()
        if own
    }
    return {word: usual.get(spelling.joined(word), word) for word in counts}


def said_singulars(counts: Counts, spelling: Spelling) -> dict[str, str]:
    """For each plural whose singular was also said, that singular. So 'french fries' stays."""
    said = {spelling.loose(word): word for word in sorted(counts, key=lambda x: (counts[x], x))}
    keys = {word: spelling.singular_among(word, said) for word in counts}
    found = {word: said[key] for word, key in keys.items() if key is not None}
    # 'geeses' is 'geese', which is 'goose'.
    return {word: found.get(singular, singular) for word, singular in found.items()}

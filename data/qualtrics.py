"""The rows of a Qualtrics export that hold no participant's answers."""

import pandas as pd

from .log import ReadingMessages
from .text import find_name, name_key
from .unread import skip

# As words and as numbers, depending on how the survey was exported.
NOT_PARTICIPANTS = {
    "Status": {"surveypreview", "surveytest", "spam", "1", "2", "8", "9", "17"},
    "DistributionChannel": {"preview", "test"},
}


def without_previews(body: pd.DataFrame, messages: ReadingMessages) -> pd.DataFrame:
    """Also without the row of captions, which a workbook has with no row of import ids."""
    is_caption = pd.Series(False, body.index)
    if person := find_name(body.columns, "ResponseId"):
        is_response = body[person].str.startswith("R_")
        is_caption.iloc[0] = list(is_response) == [False] + [True] * max(len(body) - 1, 1)
    is_preview = pd.Series(False, body.index)
    for name, marks in NOT_PARTICIPANTS.items():
        # 'Status' may be the survey's own question, if it is not among Qualtrics' first columns.
        if (column := find_name(body.columns, name)) and (
            name != "Status" or (person and find_name(body.columns[:3], name))
        ):
            is_preview |= body[column].map(name_key).isin(marks)
    skip(body.index[is_caption], "part of the header", messages)
    skip(body.index[is_preview], "previews, tests or spam", messages)
    return body[~is_caption & ~is_preview]

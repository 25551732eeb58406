"""An option that would have no effect is an error, since the user expects something of it."""

from ..errors import SwirlError
from .columns import is_off
from .options import ReadOptions
from .responses import Responses


def refuse_idle_options(responses: Responses, options: ReadOptions, *, has_groups: bool) -> None:
    source, layout, cells = responses.source, responses.form, responses.cells
    is_speech = "a transcript" in layout
    roles = ("group", "category", "position", "time", "switch")
    needs = [(f"{role}_column", role in cells, f"each response's {role}") for role in roles]
    needs += [(name, "time" in cells, "times") for name in ("time_kind", "time_unit")]
    needs += [
        ("sheet", any(x in layout for x in ("sheet '", "tier '", "data frame '")), "sheets"),
        ("separator", "-separated" in layout or is_speech, "a separator"),
        ("groups_sheet", has_groups or bool(options.sheets_are), "a workbook as --groups"),
    ]
    needs += [
        (x, is_speech, "a transcript") for x in ("speaker", "from_prompt", "phrases", "not_phrases")
    ]
    needs += [(x, not is_speech, "tables") for x in ("subject_column", "item_column", "layout")]
    needs.append(("list_column", bool(responses.list_columns), "a column of visits"))
    for name, is_used, what in needs:
        value = getattr(options, name)
        values = value if name == "list_column" else [value]
        if value and not is_used and not is_off(*map(str, values)):
            raise SwirlError(
                f"{source}: --{name.replace('_', '-')} has no effect. It is for {what}, and this "
                f"was read as: {layout}. Leave it out, or check --layout and the columns."
            )

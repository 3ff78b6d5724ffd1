"""The call that a typed line stands for, for the quick box and `deskhand add`."""

from deskhand_models.messages import Call
from deskhand_tools.errors import ToolError
from deskhand_tools.when import Line, LineKind


def missing(line: Line) -> str:
    """What must still be typed, as a sentence. Empty if nothing."""
    if line.kind is LineKind.TIMER:
        return "" if line.when else "Add a length, such as 10 minutes."
    if not line.title:
        return f"Add a name for the {line.kind}."
    is_undated = line.kind is LineKind.EVENT and not line.when
    return "Add a day or a time, such as Friday 3pm." if is_undated else ""


def call_for(line: Line) -> Call:
    if lack := missing(line):
        raise ToolError(lack)
    tool, values = {
        LineKind.EVENT: (
            "create_event",
            {
                "title": line.title,
                "when": line.when,
                "location": line.location,
                "remind": line.remind,
                "calendar": line.collection,
            },
        ),
        LineKind.TASK: (
            "add_task",
            {
                "title": line.title,
                "when": line.when,
                "remind": line.remind,
                "list": line.collection,
            },
        ),
        LineKind.TIMER: ("set_timer", {"length": line.when, "label": line.title}),
    }[line.kind]
    return Call(tool, {name: value for name, value in values.items() if value})

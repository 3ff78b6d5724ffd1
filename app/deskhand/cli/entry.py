"""Everyday commands that need no model: quick entry, and the briefing."""

from typing import Annotated

import typer

from deskhand import quick_entry
from deskhand.bootstrap import Services
from deskhand.cli import actions
from deskhand.cli.output import AsJson
from deskhand_tools.when import LineKind, read_line


def add(
    words: Annotated[list[str], typer.Argument(help='Such as "Lunch with Sam Friday 12:30".')],
    kind: Annotated[LineKind | None, typer.Option(help="Without it, the line decides.")] = None,
    as_json: AsJson = False,
) -> None:
    """Make an event, a task or a timer from one line, with no model."""
    call = quick_entry.call_for(read_line(" ".join(words), Services().time_setting(), kind))
    actions.call(call.name, [f"{name}={value}" for name, value in call.arguments.items()], as_json)


def brief(
    day: Annotated[list[str] | None, typer.Argument(help="Without it, today.")] = None,
    as_json: AsJson = False,
) -> None:
    """Show a day's events, tasks, birthdays, invitations and unread mail."""
    actions.call("brief_day", [f"when={' '.join(day)}"] if day else [], as_json)

"""A turn's events as the command line shows them, in text or in JSON."""

from collections.abc import Iterable
from typing import Any

from deskhand.agent import events as e
from deskhand.cli.output import notice
from deskhand.paths import Paths
from deskhand_tools.action import Pending

RINGING_TOOLS = {"set_alarm", "set_timer", "set_reminder"}
NOT_RUNNING = "Deskhand is not running, so this will not ring. Start it with 'deskhand'."


def describe(pending: Pending) -> dict[str, str]:
    return {"id": str(pending.id), "tool": pending.tool, "preview": pending.preview.text()}


def as_json(events: Iterable[e.Event], model: str | None) -> dict[str, Any]:
    events = list(events)
    calls = e.ToolFinished | e.ToolFailed | e.Declined | e.LeftPending
    return {
        "shown": "\n".join(filter(None, map(e.shown, events))),
        "steps": [
            {
                "tool": event.call.name,
                "arguments": dict(event.call.arguments),
                "ok": isinstance(event, e.ToolFinished),
            }
            for event in events
            if isinstance(event, calls)
        ],
        "question": any(isinstance(event, e.Question) for event in events),
        "pending": [
            describe(event.pending) for event in events if isinstance(event, e.LeftPending)
        ],
        "model": model,
    }


def warn_if_silent(events: Iterable[e.Event], paths: Paths) -> None:
    if any(map(_sets_a_ring, events)):
        from deskhand_tools.alarms.presence import is_held

        if not is_held(paths.home):
            notice(NOT_RUNNING)


def _sets_a_ring(event: e.Event) -> bool:
    if not isinstance(event, e.ToolFinished) or event.change_id is None:
        return False
    name, given = event.call.name, event.call.arguments
    if name == "change_alarm":
        return given.get("action", "on" if given.get("when") else "") in ("on", "snooze")
    return name in RINGING_TOOLS or bool(given.get("remind"))

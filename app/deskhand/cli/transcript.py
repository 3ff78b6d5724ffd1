"""A turn's events as the command line shows them, in text or in JSON."""

from collections.abc import Iterable
from typing import Any

from deskhand.agent import events as e
from deskhand.bootstrap import Services
from deskhand.cli.output import notice
from deskhand_tools.core.approval import Pending
from deskhand_tools.core.result import Kind
from deskhand_tools.core.tool import Verb
from deskhand_tools.core.toolbox import Toolbox

NOT_RUNNING = "Deskhand is not running, so this will not ring. Start it with 'deskhand'."
SWITCH_ON = "To have alarms ring while it is closed, run 'deskhand system-timer on'."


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


def warn_if_silent(events: Iterable[e.Event], services: Services) -> None:
    services.follow_rings()  # After each turn, since a chat may stay open for days.
    if any(_sets_a_ring(event, services.toolbox) for event in events):
        note_limits(services)


def note_limits(services: Services) -> None:
    """Say what would keep a new alarm from ringing, if anything would."""
    from deskhand.desktop.timers.scheduler import Waking
    from deskhand_tools.alarms.presence import is_held

    state = services.system_timer.state()
    if not (state.works or is_held(services.paths.home)):
        cause = state.problem and f"No system timer can be set. {state.problem}"
        notice(f"{NOT_RUNNING} {cause or SWITCH_ON}")
    elif state.works and state.waking is not Waking.YES:
        notice(state.summary)


def _sets_a_ring(event: e.Event, toolbox: Toolbox) -> bool:
    if not isinstance(event, e.ToolFinished) or event.change_id is None:
        return False
    tool, given = toolbox.find(event.call.name), event.call.arguments
    if not tool or tool.kind != Kind.ALARM:
        return bool(given.get("remind"))
    action = given.get("action", "on" if given.get("when") else "")
    is_task = any(item.kind == Kind.TASK for item in event.card.items)
    return (tool.verb is Verb.CREATE and (bool(given.get("when")) or not is_task)) or (
        tool.verb is Verb.UPDATE and action in ("on", "snooze", "resume")
    )

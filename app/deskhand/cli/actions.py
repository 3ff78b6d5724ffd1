"""Commands that need no model: one tool, approvals, undo and the activity log."""

from collections.abc import Sequence
from contextlib import closing
from typing import Annotated

import typer

from deskhand.agent import events as e
from deskhand.bootstrap import Services
from deskhand.cli import completion, transcript
from deskhand.cli.accounts.passwords import PasswordStdin, offer_passwords
from deskhand.cli.output import WHO, AsJson, can_ask, confirm_action, show, show_json
from deskhand.visible import reveal
from deskhand_models.messages import Call
from deskhand_tools import mcp
from deskhand_tools.core import activity as log
from deskhand_tools.core.approval import Pending
from deskhand_tools.core.feature import declared
from deskhand_tools.core.result import Result
from deskhand_tools.errors import QuestionError, ToolError
from deskhand_tools.features import FEATURES
from deskhand_tools.text.phrasing import Phrasing

ORIGIN = log.Origin(WHO)
ActionId = Annotated[int, typer.Argument(metavar="ID", help="From 'deskhand pending'.")]


def call(
    tool: Annotated[
        str, typer.Argument(help="From 'deskhand tools'.", autocompletion=completion.tools)
    ],
    values: Annotated[list[str] | None, typer.Argument(metavar="[NAME=VALUE]...")] = None,
    as_json: AsJson = False,
) -> None:
    """Run one tool, with no model."""
    step = Call(tool, dict(map(_name_and_value, values or ())))
    with closing(Services()) as services:
        try:
            outcome = services.toolbox.call(tool, step.arguments, ORIGIN)
        except QuestionError as question:
            choices = tuple(f"{label} [{value}]" for label, value in question.choices)
            asked = (e.ToolFailed(step, str(question)), e.Question(str(question), choices))
            _print(services, asked, as_json)
        except ToolError as error:
            error.command_hint = error.command_hint or error.retry  # Here, tools are the commands.
            raise
        else:
            _report(services, step, outcome, as_json)


def tools() -> None:
    """List the tools and their parameters."""
    with closing(Services()) as services:
        has_own = (services.paths.home / mcp.FILE).exists()  # Else no database is opened.
        own = services.toolbox.external() if has_own else []
    for tool in (*declared(FEATURES, "tools"), *own):
        show(f"{tool.name}: {tool.description}")
        for parameter in tool.parameters.values():
            optional = "" if parameter.required else " (optional)"
            show(f"    {parameter.name}{optional}: {parameter.description}")


def pending(as_json: AsJson = False) -> None:
    """List the actions that wait for approval."""
    with closing(Services()) as services:
        waiting = services.toolbox.pending()
    if as_json:
        show_json([transcript.describe(action) for action in waiting])
    else:
        previews = (f"[{action.id}] {reveal(action.preview.text())}" for action in waiting)
        show("\n\n".join(previews) or "Nothing waits for approval.")


def approve(action_id: ActionId, password_stdin: PasswordStdin = False) -> None:
    """Carry out a waiting action, exactly as 'pending' shows it."""
    with closing(Services()) as services:
        offer_passwords(services, password_stdin)
        show(services.toolbox.approve(action_id, ORIGIN).card.text())


def reject(action_id: ActionId) -> None:
    """Drop a waiting action."""
    with closing(Services()) as services:
        services.toolbox.reject(action_id)
    show(f"Action {action_id} was rejected.")


def undo(
    change_id: Annotated[
        int | None, typer.Argument(metavar="[ID]", help="From 'deskhand activity'.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Take back the last change, or the one named."""
    with closing(Services()) as services:
        _report(services, Call("undo_last"), services.toolbox.undo(ORIGIN, change_id), as_json)


def redo() -> None:
    """Bring back what was last undone."""
    with closing(Services()) as services:
        show(services.toolbox.redo().card.text())


def activity(
    limit: Annotated[int, typer.Option(min=1, max=100_000, help="How many lines.")] = 30,
    as_json: AsJson = False,
) -> None:
    """Show what changed, when, and at whose request."""
    with closing(Services()) as services, services.workspace.reading() as ctx:
        changes, phrasing = log.changes(ctx, limit), ctx.phrasing
    if as_json:
        show_json([_change_json(change, phrasing) for change in changes])
    else:
        show("\n".join(_change_line(change, phrasing) for change in changes) or "No changes yet.")


def _change_json(change: log.Change, phrasing: Phrasing) -> dict[str, object]:
    return {
        "id": change.id,
        "at": f"{phrasing.local(change.at):%Y-%m-%dT%H:%M:%S}",
        "summary": change.summary,
        "who": change.origin.who,
        "request": change.origin.request,
        "undone": change.undone,
    }


def _change_line(change: log.Change, phrasing: Phrasing) -> str:
    who = ": ".join(filter(None, (change.origin.who, change.origin.request)))
    undone = " [undone]" if change.undone else ""
    return f"{change.id:>4}  {phrasing.moment(change.at)}  {change.summary} ({who}){undone}"


def _name_and_value(pair: str) -> tuple[str, str]:
    name, equals, value = pair.partition("=")
    if not equals:
        raise ToolError(f"{pair!r} is not NAME=VALUE. Put quotes around a value with spaces.")
    return name, value


def _report(services: Services, step: Call, outcome: Result | Pending, as_json: bool) -> None:
    event: e.Event
    if isinstance(outcome, Result):
        event = e.ToolFinished(step, outcome.card, outcome.change_id)
    elif as_json or not can_ask():
        event = e.LeftPending(step, outcome)
    elif confirm_action(outcome):
        offer_passwords(services)
        result = services.toolbox.approve(outcome.id, ORIGIN)
        event = e.ToolFinished(step, result.card, result.change_id)
    else:
        services.toolbox.reject(outcome.id)
        event = e.Declined(step, outcome)
    _print(services, [event], as_json)


def _print(services: Services, events: Sequence[e.Event], as_json: bool) -> None:
    answer = transcript.as_json(events, model=None)
    if as_json:
        show_json(answer)
    else:
        show(answer["shown"])
    transcript.warn_if_silent(events, services)

"""Commands for approved mail and messages: what became of it, and cancelling or retrying it."""

from contextlib import closing
from functools import partial
from typing import Annotated

import typer

from deskhand.bootstrap import Services
from deskhand.cli.accounts.passwords import PasswordStdin, offer_passwords
from deskhand.cli.approval import perform
from deskhand.cli.output import AsJson, show, show_json
from deskhand_tools.outbox import entries, queue
from deskhand_tools.outbox.channel import Entry
from deskhand_tools.text.phrasing import Phrasing
from deskhand_tools.text.plain import clipped, one_line

EntryId = Annotated[int, typer.Argument(metavar="ID", help="From 'deskhand outbox'.")]

app = typer.Typer()


@app.callback(invoke_without_command=True)
def list_entries(context: typer.Context, as_json: AsJson = False) -> None:
    """List approved mail and messages: waiting, sent, not sent or unknown."""
    if context.invoked_subcommand:
        return
    with closing(Services()) as services, services.workspace.reading() as ctx:
        found, phrasing = entries.list_all(ctx), ctx.phrasing
    if as_json:
        show_json([_as_json(entry, phrasing) for entry in found])
    else:
        show("\n".join(_line(entry, phrasing) for entry in found) or "The outbox is empty.")


@app.command()
def cancel(entry_id: EntryId) -> None:
    """Withdraw what waits, or dismiss what failed. A mail's draft stays."""
    with closing(Services()) as services:
        perform(services.toolbox, "cancel_email", partial(entries.cancel, entry_id=entry_id))


@app.command()
def retry(entry_id: EntryId, password_stdin: PasswordStdin = False) -> None:
    """Try a waiting mail or message now. One that failed or is unknown needs a new approval."""
    with closing(Services()) as services:
        offer_passwords(services, password_stdin)
        with services.workspace.reading() as ctx:
            tool = entries.get(ctx, entry_id).channel.tool
        perform(services.toolbox, tool, partial(queue.retry, entry_id=entry_id), "To send it")


def _as_json(entry: Entry, phrasing: Phrasing) -> dict[str, object]:
    return {
        "id": entry.id,
        "state": entry.state,
        "to": [party.address for party in entry.message.recipients],
        "subject": entry.message.subject,
        "approved": f"{phrasing.local(entry.approved):%Y-%m-%dT%H:%M:%S}",
        "problem": entry.problem,
        "refused": entry.refused,
    } | ({"kind": entry.channel.noun, "text": entry.message.body} if entry.channel.title else {})


def _line(entry: Entry, phrasing: Phrasing) -> str:
    message, channel = entry.message, entry.channel
    text = f"{channel.noun.capitalize()} {clipped(one_line(message.body), 60)!r}"
    title = text if channel.title else entry.item().title
    refused = f"Refused: {', '.join(entry.refused)}." if entry.refused else ""
    what = f"{title}, {message.addressed()}, approved {phrasing.moment(entry.approved)}."
    return f"{entry.id:>4}  {entry.state:<8}  {what} {entry.problem or refused}".rstrip()

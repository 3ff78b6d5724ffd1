"""Commands for what a sync leaves to the user: two versions, or an emptied collection."""

from contextlib import closing
from enum import StrEnum
from functools import partial
from textwrap import indent
from typing import Annotated

import typer

from deskhand.bootstrap import Services
from deskhand.cli.accounts.passwords import PasswordStdin, offer_passwords
from deskhand.cli.approval import perform
from deskhand.cli.output import AsJson, show, show_json
from deskhand.visible import reveal
from deskhand_tools.core.result import Item
from deskhand_tools.dav import collections, conflicts

app = typer.Typer()


class Side(StrEnum):
    MINE = "mine"
    THEIRS = "theirs"


@app.callback(invoke_without_command=True)
def list_conflicts(context: typer.Context, as_json: AsJson = False) -> None:
    """List events, tasks and contacts with two versions, and any sync that has stopped."""
    if context.invoked_subcommand:
        return
    with closing(Services()) as services, services.workspace.reading() as ctx:
        found, stopped = conflicts.conflicts(ctx), collections.stopped(ctx)
    if as_json:
        show_json({"conflicts": [*map(_as_json, found)], "stopped": [*map(_stop_as_json, stopped)]})
    else:
        blocks = [*map(_conflict, found), *map(_stopped, stopped)]
        show(reveal("\n\n".join(blocks)) or "There are no conflicts.")


@app.command()
def keep(
    side: Side,
    conflict_id: Annotated[int, typer.Argument(metavar="ID", help="From 'deskhand conflicts'.")],
    password_stdin: PasswordStdin = False,
) -> None:
    """Keep one version. Keeping yours changes the server, so it asks for approval."""
    with closing(Services()) as services:
        offer_passwords(services, password_stdin)
        work = partial(conflicts.resolve_conflict, conflict_id=conflict_id, keep=side.value)
        perform(services.toolbox, "resolve_conflict", work)


@app.command("confirm-empty")
def confirm_empty(
    name: Annotated[str, typer.Argument(help="Its number or name.")],
    keep_copy: Annotated[
        bool, typer.Option("--keep-copy", help="Keep its items on this computer.")
    ] = False,
) -> None:
    """Agree that a stopped calendar, task list or address book is empty, and empty it here too."""
    with closing(Services()) as services:
        work = partial(collections.confirm_empty, collection=name, keep_copy=keep_copy)
        perform(services.toolbox, "confirm_empty", work)


def _conflict(one: conflicts.Conflict) -> str:
    def version(label: str, item: Item) -> str:
        return f"  {label}:\n{indent(item.line(), '    ')}"

    head = f"[{one.id}] {one.title}, in {one.collection} ({one.account}). {one.reason}"
    advice = f"  To settle it: deskhand conflicts keep mine|theirs {one.id}"
    return "\n".join((head, version("Mine", one.mine), version("Theirs", one.theirs), advice))


def _stopped(one: collections.Stopped) -> str:
    return (
        f"{one.text()}\n  If that is right: deskhand conflicts confirm-empty {one.id} [--keep-copy]"
    )


def _as_json(one: conflicts.Conflict) -> dict[str, object]:
    mine = {"shown": one.mine.line(), "ics": one.mine_text}
    theirs = {"shown": one.theirs.line(), "ics": one.theirs_text}
    facts = {"id": one.id, "title": one.title, "calendar": one.collection, "account": one.account}
    return facts | {"kind": one.kind, "reason": one.reason, "mine": mine, "theirs": theirs}


def _stop_as_json(one: collections.Stopped) -> dict[str, object]:
    facts = {"id": one.id, "name": one.name, "account": one.account}
    return facts | {"kind": one.kind, "events": one.size, "missing": one.missing}

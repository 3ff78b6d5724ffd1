"""Commands that connect from an address, and sign in with the browser."""

import sys
import threading
from contextlib import closing
from enum import StrEnum
from functools import partial
from typing import Annotated

import typer

from deskhand.bootstrap import Services
from deskhand.cli.accounts.passwords import PasswordStdin, new_password
from deskhand.cli.output import can_ask, notice, show
from deskhand_tools.accounts import store
from deskhand_tools.accounts.oauth import guides
from deskhand_tools.errors import ToolError

NoBrowser = Annotated[
    bool, typer.Option("--no-browser", help="Only print the address of the sign-in page.")
]


class Part(StrEnum):
    MAIL = "mail"
    CALENDARS = "calendars"
    CONTACTS = "contacts"


def connect(
    address: Annotated[str, typer.Argument(help="Your email address.")],
    only: Annotated[list[Part] | None, typer.Option(help="Just this. May be repeated.")] = None,
    name: Annotated[str, typer.Option(help="Your name, as recipients see it.")] = "",
    user: Annotated[str, typer.Option(help="The name for a password, if not the address.")] = "",
    password_stdin: PasswordStdin = False,
    no_browser: NoBrowser = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only show what is found.")] = False,
) -> None:
    """Find and connect an address's mail, calendars, tasks and contacts."""
    from deskhand_tools.accounts.oauth.signing_in import Browser
    from deskhand_tools.connect import connecting, discovery

    kinds = [kind for kind, title in discovery.TITLES.items() if title.lower() in (only or [*Part])]
    with closing(Services()) as services:
        found = discovery.find(services.workspace, address)
        found = found.with_password() if password_stdin else found
        lines = (f"- {offer.title}: {offer.hosts}" for offer in found.offers)
        show("\n".join((f"Found at {found.provider}", *lines, found.missing)).strip())
        if dry_run:
            return
        request = connecting.Request(found, kinds, name, user)
        request.offers()  # Fails before a password is asked for.
        if found.issuer:
            browser = Browser(partial(_open, print_only=no_browser))
            outcome = connecting.with_browser(services.workspace, request, browser)
        else:
            if not password_stdin:
                notice(found.password_help)
            password = new_password(user or found.address, password_stdin)
            outcome = connecting.with_password(services.workspace, request, password)
    show(outcome.card.text())
    if outcome.failures:
        raise ToolError(" ".join(outcome.failures))


def sign_in(
    account: Annotated[str, typer.Argument(help="Its address, number or name.")],
    no_browser: NoBrowser = False,
) -> None:
    """Sign in again with the browser, then deliver what waited, and fetch."""
    from deskhand_tools.accounts import credentials, syncing
    from deskhand_tools.accounts.oauth.signing_in import Browser, sign_in_again
    from deskhand_tools.accounts.progress import SyncProgress

    with closing(Services()) as services:
        workspace = services.workspace
        with workspace.reading() as ctx:
            granted = {one.user.casefold(): one for one in store.list_all(ctx) if one.issuer}
            chosen = granted.get(account.strip().casefold()) or store.find(ctx, account)
            ids = [one.id for one in credentials.signed_in_like(ctx, chosen)]
        browser = Browser(partial(_open, print_only=no_browser))
        show(sign_in_again(workspace, chosen, browser).text())
        reports = syncing.sync_round(workspace, SyncProgress(), eager=True, only=ids).values()
    for report in reports:
        if report.card:
            show(report.text())
    if failed := [report.text() for report in reports if report.problem]:
        raise ToolError(" ".join(failed))


def client(
    provider: Annotated[str, typer.Argument(help="google or microsoft.")],
    client_id: Annotated[str, typer.Argument(help="Left out, the steps to get one show.")] = "",
    secret_stdin: Annotated[
        bool, typer.Option("--secret-stdin", help="Read its secret from standard input.")
    ] = False,
) -> None:
    """Use an OAuth client of your own to sign in to a provider."""
    from deskhand_tools.accounts.oauth import issuers

    with closing(Services()) as services:
        issuer = issuers.get(services.workspace, provider)
        if client_id:
            secret = sys.stdin.readline() if secret_stdin else ""
            if issuer.needs_secret and not secret_stdin and can_ask():
                secret = typer.prompt("Client secret", hide_input=True, err=True)
            issuers.set_client(services.workspace, issuer.key, client_id, secret)
            show("The client is saved. Go on with 'deskhand account connect ADDRESS'.")
            return
    guide = guides.of(issuer.key)
    now = f"Deskhand signs in to {issuer.name} as {issuer.client_id}. To use another client:"
    show(f"{now if issuer.client_id else guides.WHY.format(name=issuer.name)}\n{guide.url}".strip())
    for number, step in enumerate(guide.steps, 1):
        show(f"{number}. {step}")
    show(f"Then run 'deskhand account client {issuer.key} CLIENT_ID'.")


def _open(url: str, print_only: bool) -> None:
    import webbrowser

    notice(f"Sign in with a browser on this computer, or press Ctrl+C to give up:\n{url}")
    if not print_only:  # On a thread, since it waits for some browsers to end.
        threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()

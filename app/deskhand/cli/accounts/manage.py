"""Commands that connect, list, remove and sync accounts."""

import sys
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import partial
from typing import Annotated

import typer

from deskhand.bootstrap import Services
from deskhand.cli.accounts import sign_in
from deskhand.cli.accounts.passwords import PasswordStdin, new_password, offer_passwords
from deskhand.cli.output import AsJson, can_ask, notice, show, show_json
from deskhand.visible import printable
from deskhand_tools.accounts import presets, store
from deskhand_tools.accounts.store import Account
from deskhand_tools.errors import ToolError
from deskhand_tools.text.phrasing import Phrasing

NO_ACCOUNTS = "No account is connected. Use 'deskhand account add'."

app = typer.Typer(help="Connect, list and remove accounts.")
add = typer.Typer(help="Connect an account. Deskhand then fetches from it at each sync.")
app.add_typer(add, name="add")
app.command("connect")(sign_in.connect)
app.command("sign-in")(sign_in.sign_in)
app.command("client")(sign_in.client)

NoTls = Annotated[bool, typer.Option("--no-tls", help="Only for a server on this computer.")]
Preset = Annotated[str, typer.Option(help=", ".join(preset.key for preset in presets.PRESETS))]
Host = Annotated[str, typer.Option(metavar="HOST:PORT", help="Discovered if left out.")]


@add.command("caldav")
def add_caldav(
    url: Annotated[str, typer.Argument(help="The server's URL, or icloud or fastmail.")],
    user: Annotated[str, typer.Option(help="The name to sign in with.")],
    password_stdin: PasswordStdin = False,
    preset: Preset = "",
    no_tls: NoTls = False,
) -> None:
    """Connect a calendar account."""
    from deskhand_tools.calendar.caldav.connecting import connect_caldav

    url = presets.caldav_url(url, preset)
    password = new_password(user, password_stdin)
    with closing(Services()) as services:
        show(connect_caldav(services.workspace, url, user, password, allow_plain=no_tls).text())


@add.command("carddav")
def add_carddav(
    url: Annotated[str, typer.Argument(help="The server's URL, or icloud or fastmail.")],
    user: Annotated[str, typer.Option(help="The name to sign in with.")],
    password_stdin: PasswordStdin = False,
    preset: Preset = "",
    no_tls: NoTls = False,
) -> None:
    """Connect a contacts account."""
    from deskhand_tools.contacts.carddav.connecting import connect_carddav

    url = presets.carddav_url(url, preset)
    password = new_password(user, password_stdin)
    with closing(Services()) as services:
        show(connect_carddav(services.workspace, url, user, password, allow_plain=no_tls).text())


@add.command("mail")
def add_mail(
    address: str,
    user: Annotated[str, typer.Option(help="The name to sign in with, if not the address.")] = "",
    name: Annotated[str, typer.Option(help="Your name, as recipients see it.")] = "",
    password_stdin: PasswordStdin = False,
    imap: Host = "",
    smtp: Host = "",
    preset: Preset = "",
    no_tls: NoTls = False,
) -> None:
    """Connect a mail account."""
    from deskhand_tools.mail.connecting import connect_mail

    provider = presets.get(preset) if preset else presets.for_address(address)
    if provider and not password_stdin:
        notice(provider.password_help)
    password = new_password(address, password_stdin)
    with closing(Services()) as services:
        card = connect_mail(
            services.workspace,
            address,
            password,
            user=user,
            display_name=name,
            imap=imap,
            smtp=smtp,
            preset=preset,
            allow_plain=no_tls,
        )
    show(card.text())


@add.command("matrix")
def add_matrix(
    matrix_id: Annotated[str, typer.Argument(metavar="@USER:SERVER")],
    password_stdin: PasswordStdin = False,
    homeserver: Annotated[str, typer.Option(metavar="URL", help="Discovered if left out.")] = "",
) -> None:
    """Connect a Matrix account, to read and send chat messages."""
    from deskhand_tools.matrix import connecting
    from deskhand_tools.matrix.client import link

    link.require_library()
    password = new_password(matrix_id, password_stdin)
    with closing(Services()) as services:
        show(connecting.connect_matrix(services.workspace, matrix_id, password, homeserver).text())


@add.command("subscription")
def add_subscription(
    url: Annotated[str, typer.Argument(help="The address of an .ics file.")],
    name: Annotated[str, typer.Option(help="What to call the calendar.")] = "",
) -> None:
    """Follow a calendar read-only, such as Outlook's."""
    from deskhand_tools.calendar.caldav.subscriptions import subscribe

    with closing(Services()) as services:
        show(subscribe(services.workspace, url, name).text())


@app.command("list")
def list_accounts(as_json: AsJson = False) -> None:
    """List the accounts, with how their last sync went."""
    with closing(Services()) as services, services.workspace.reading() as ctx:
        accounts, phrasing = store.list_all(ctx), ctx.phrasing
    if as_json:
        show_json([_as_json(account, phrasing) for account in accounts])
    else:
        show("\n".join(_line(account, phrasing) for account in accounts) or NO_ACCOUNTS)


@app.command()
def accept(
    sender: Annotated[str, typer.Argument(help="A contact's name, or a Matrix id.")] = "",
    password_stdin: PasswordStdin = False,
) -> None:
    """Accept someone's invitation to a Matrix chat. With no name, list the invitations."""
    from deskhand.cli.approval import perform
    from deskhand_tools.matrix import invitations

    with closing(Services()) as services:
        if sender:
            offer_passwords(services, password_stdin)
            work = partial(invitations.propose_from, words=sender)
            perform(services.toolbox, invitations.NAME, work, "To accept it")
        else:
            with services.workspace.reading() as ctx:
                lines = [invitations.item(*one).line() for one in invitations.waiting(ctx)]
            show("\n".join(lines) or "No invitation waits.")


@app.command()
def verify(
    account: Annotated[str, typer.Argument(help="Its number or id, if there are several.")] = "",
    key_stdin: Annotated[
        bool, typer.Option("--key-stdin", help="Read it from standard input, after any password.")
    ] = False,
    password_stdin: PasswordStdin = False,
) -> None:
    """Verify Deskhand's Matrix device with your recovery key, so that Element trusts it."""
    from deskhand_tools.matrix import verifying

    with closing(Services()) as services:
        with services.workspace.reading() as ctx:
            found = verifying.find_account(ctx, account)
        offer_passwords(services, password_stdin)
        if key_stdin:
            key = sys.stdin.readline().rstrip("\r\n")
        elif can_ask():
            key = typer.prompt(f"Recovery key for {found.name}", hide_input=True, err=True)
        else:
            raise ToolError("There is no terminal to ask for the recovery key on. Use --key-stdin.")
        show(verifying.verify_device(services.workspace, found, key).text())


@app.command()
def remove(
    account: Annotated[str, typer.Argument(help="Its number or name.")],
    password_stdin: PasswordStdin = False,
) -> None:
    """Forget an account, its local copy and its password. A Matrix device is signed out."""
    from deskhand_tools.accounts import removal

    with closing(Services()) as services:
        offer_passwords(services, password_stdin)
        with services.workspace.reading() as ctx:
            account_id = store.find(ctx, account).id
        show(removal.remove(services.workspace, account_id).text())


def sync(password_stdin: PasswordStdin = False) -> None:
    """Fetch from every account, and deliver what was approved."""
    from deskhand_tools.accounts.progress import SyncProgress
    from deskhand_tools.accounts.syncing import sync_all

    with closing(Services()) as services:
        offer_passwords(services, password_stdin)
        with _fetch_progress() as report:
            reports = sync_all(services.workspace, eager=True, progress=SyncProgress(report))
    for line in [report.text() for report in reports if report.card] if reports else [NO_ACCOUNTS]:
        show(line)
    if failed := [report.text() for report in reports if report.problem]:
        raise ToolError(" ".join(failed))


@contextmanager
def _fetch_progress() -> Iterator[Callable[[str, int, int], None]]:
    """Show progress: one line rewritten on a terminal, elsewhere a line at each tenth."""
    tenths: dict[str, int] = {}
    live, unended = sys.stderr.isatty(), False

    def report(name: str, done: int, total: int) -> None:
        nonlocal unended
        line = f"{name}: {done:,} of {total:,} messages are here"
        if live:
            unended = done < total
            print(f"\r{printable(line)}", end="" if unended else "\n", file=sys.stderr, flush=True)
        elif tenths.get(name) != 10 * done // total:
            notice(line)
        tenths[name] = 10 * done // total

    try:
        yield report
    except KeyboardInterrupt:
        if not tenths:
            raise
        notice("\n" * unended + "What was fetched is kept. The next sync goes on from there.")
        unended = False
        raise
    finally:
        if unended:
            notice("")


def _as_json(account: Account, phrasing: Phrasing) -> dict[str, object]:
    synced = account.last_sync and f"{phrasing.local(account.last_sync):%Y-%m-%dT%H:%M:%S}"
    facts = {"id": account.id, "kind": account.kind, "name": account.name, "user": account.user}
    return facts | {"last_sync": synced, "problem": account.problem}


def _line(account: Account, phrasing: Phrasing) -> str:
    synced = f"synced {phrasing.moment(account.last_sync)}" if account.last_sync else "never synced"
    return f"{account.id:>3}  {account.kind}  {account.name}, {synced}. {account.problem}".rstrip()

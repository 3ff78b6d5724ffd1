"""The `account` command, and those that list, remove and sync accounts."""

import sys
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from typing import Annotated

import typer

from deskhand.bootstrap import Services
from deskhand.cli.accounts import add, matrix, sign_in
from deskhand.cli.accounts.passwords import PasswordStdin, offer_passwords
from deskhand.cli.output import AsJson, notice, show, show_json
from deskhand.visible import printable
from deskhand_tools.accounts import store
from deskhand_tools.accounts.store import Account
from deskhand_tools.errors import ToolError
from deskhand_tools.text.phrasing import Phrasing

NO_ACCOUNTS = "No account is connected. Use 'deskhand account connect ADDRESS'."

app = typer.Typer(help="Connect, list and remove accounts.")
app.add_typer(add.app, name="add")
app.command("connect")(sign_in.connect)
app.command("sign-in")(sign_in.sign_in)
app.command("client")(sign_in.client)
app.command("accept")(matrix.accept)
app.command("verify")(matrix.verify)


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

"""Commands that connect one service, by its server."""

from contextlib import closing
from typing import Annotated

import typer

from deskhand.bootstrap import Services
from deskhand.cli.accounts.passwords import PasswordStdin, new_password
from deskhand.cli.output import notice, show
from deskhand_tools.accounts import presets

app = typer.Typer(help="Connect an account. Deskhand then fetches from it at each sync.")

NoTls = Annotated[bool, typer.Option("--no-tls", help="Only for a server on this computer.")]
Preset = Annotated[str, typer.Option(help=", ".join(preset.key for preset in presets.PRESETS))]
Host = Annotated[str, typer.Option(metavar="HOST:PORT", help="Discovered if left out.")]


@app.command("caldav")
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


@app.command("carddav")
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


@app.command("mail")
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


@app.command("matrix")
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


@app.command("subscription")
def add_subscription(
    url: Annotated[str, typer.Argument(help="The address of an .ics file.")],
    name: Annotated[str, typer.Option(help="What to call the calendar.")] = "",
) -> None:
    """Follow a calendar read-only, such as Outlook's."""
    from deskhand_tools.calendar.caldav.subscriptions import subscribe

    with closing(Services()) as services:
        show(subscribe(services.workspace, url, name).text())

"""Connecting a Matrix account. Nothing is stored until its server accepts the password."""

from dataclasses import replace

from deskhand_tools.accounts import locks, store
from deskhand_tools.contacts import matrix_ids
from deskhand_tools.core.result import Card, Item
from deskhand_tools.core.workspace import Workspace
from deskhand_tools.errors import ToolError
from deskhand_tools.matrix import MATRIX, verifying
from deskhand_tools.matrix.client import link
from deskhand_tools.matrix.client.homeserver import Homeserver, discover, private_address
from deskhand_tools.matrix.client.session_store import SessionStore
from deskhand_tools.matrix.link import CHAT_LINK

AGREEMENT = (
    "Deskhand is now a device of this account. Each sync fetches recent messages into a copy on"
    " this computer, decrypted, without marking them read. Nothing is sent, and no invitation is"
    " accepted, without your approval."
)
NO_HISTORY = "It cannot read earlier encrypted messages."
UNVERIFIED = "Element may hide its messages until you verify it with your recovery key."
VERIFY_HINT = "Use 'deskhand account verify'."
NO_KEYRING = (
    "No system keyring is available, so the sign-in is kept encrypted under your password, which"
    " is asked for at each start."
)


def connect_matrix(workspace: Workspace, user: str, password: str, homeserver: str = "") -> Card:
    """Sign in and store the account. Connecting an id again keeps its messages and device."""
    link.require_library()
    if not (user := matrix_ids.parse(user)):
        raise ToolError("Give the whole Matrix id, such as @you:example.org.")
    if not password:
        raise ToolError("The password is needed.")
    url = private_address(homeserver) if homeserver.strip() else discover(user)
    with locks.holding(workspace, "matrix"), Homeserver(url) as server:
        account, in_keyring = _sign_in(workspace, server, user, password)
    notes = (AGREEMENT, NO_HISTORY, *(() if in_keyring else (NO_KEYRING,)))
    card = Card(
        "Matrix account connected", (Item(user, url),), notes + _first_fetch(workspace, account)
    )
    with workspace.reading() as ctx:
        if verifying.is_verified(store.get(ctx, account.id)):
            return card
    return replace(card, notes=(*card.notes, UNVERIFIED), command_hint=VERIFY_HINT)


def _sign_in(
    workspace: Workspace, server: Homeserver, user: str, password: str
) -> tuple[store.Account, bool]:
    from deskhand_tools.matrix.client import signing_in

    with workspace.reading() as ctx:
        known = [one for one in store.list_all(ctx, MATRIX) if one.user == user]
    if known:
        in_keyring = signing_in.renew(SessionStore(workspace, known[0]), server, user, password)
        with workspace.writing() as ctx:
            return store.configure(ctx, known[0].id, homeserver=server.url), in_keyring
    session = signing_in.log_in(server, user, password)
    with workspace.writing() as ctx:
        config = {"homeserver": server.url}
        account = store.add(ctx, MATRIX, user, user, config, secret=True)
    return account, SessionStore(workspace, account).save(session, password)


def _first_fetch(workspace: Workspace, account: store.Account) -> tuple[str, ...]:
    """Fetch once, to publish the device's keys. Only later messages are encrypted for it."""
    problem = ""
    try:
        with CHAT_LINK.of(workspace).open(account) as connection:
            connection.fetch()
    except ToolError as error:
        problem = str(error)
    with workspace.writing() as ctx:
        store.record_sync(ctx, account.id, problem)
    return (f"Nothing was fetched yet. {problem}",) if problem else ()

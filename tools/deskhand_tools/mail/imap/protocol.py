"""A signed-in IMAP connection, and the few things that Deskhand does over it."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import datetime
from functools import partial

from imapclient import IMAPClient
from imapclient.exceptions import IMAPClientAbortError, IMAPClientError, LoginError

from deskhand_tools.accounts.credentials import Credential
from deskhand_tools.accounts.server import TIMEOUT_SECONDS, Security, Server
from deskhand_tools.connections import HandshakeError, UnreachableError, tls_context
from deskhand_tools.errors import ToolError
from deskhand_tools.mail import xoauth2
from deskhand_tools.mail.account import FullError
from deskhand_tools.storage.tables.mail import Folder

SEEN, DELETED = b"\\Seen", b"\\Deleted"
# RFC 5530's codes for "not now", and Gmail's and Exchange's words, which come without one.
# Gmail says OVERQUOTA when it throttles reading; on a write, `_writing` has caught it by now.
BUSY = re.compile(
    r"(?i)\[(?:UNAVAILABLE|INUSE|LIMIT|OVERQUOTA)\]|throttled|bandwidth"
    r"|(?:too many|maximum number of) (?:\w+ )*(?:connections|sessions|logins)"
)
# Exchange and Gmail end a session when its token does.
EXPIRED = re.compile(r"(?i)AccessTokenExpired|session expired")
NOT_CONNECTED = "authenticated but not connected"  # Exchange's words.


class ExpiredError(UnreachableError):
    """The server ended a session whose token ran out. A new session gets a new token."""


@contextmanager
def session(server: Server, user: str, credential: Credential) -> Iterator[IMAPClient]:
    """A signed-in client. Failures become `ToolError`s without the server's own words."""
    client = None
    try:
        tls = server.security == Security.TLS
        context = tls_context() if tls else None
        client = IMAPClient(
            server.host, server.port, ssl=tls, ssl_context=context, timeout=TIMEOUT_SECONDS
        )
        _sign_in(client, server, user, credential)
        yield client
        with suppress(OSError, IMAPClientError):
            client.logout()
    except OSError as error:
        raise server.failure(error) from None
    except IMAPClientError as error:
        if is_busy(error):
            raise server.busy() from None
        if EXPIRED.search(str(error)):
            raise ExpiredError(f"The sign-in to {server} ran out halfway. Try again.") from None
        if NOT_CONNECTED in str(error):
            raise UnreachableError(
                f"{server} took the sign-in, but opened no mailbox. Allow IMAP in the mailbox's"
                " settings, and check that you signed in with this address."
            ) from None
        if isinstance(error, IMAPClientAbortError):
            raise server.failure(ConnectionResetError()) from None
        raise ToolError(f"{server} refused a request. Sync, then try again.") from None
    finally:
        if client:
            with suppress(OSError):
                client.shutdown()


def is_busy(error: IMAPClientError) -> bool:
    """Whether the server put the request off, whatever it was."""
    return bool(BUSY.search(str(error)))


def create(client: IMAPClient, folder: Folder) -> str:
    """Make a folder that the server lacks, and return its name."""
    personal = client.namespace().personal if client.has_capability("NAMESPACE") else None
    name = f"{personal[0][0] if personal else ''}{folder.capitalize()}"
    with _writing():
        client.create_folder(name)
    client.subscribe_folder(name)
    return name


def quota(client: IMAPClient) -> tuple[int, int] | None:
    """Bytes used and allowed."""
    if client.has_capability("QUOTA"):
        with suppress(IMAPClientError):
            for root in client.get_quota_root("INBOX")[1]:
                if root.resource.upper() == "STORAGE" and root.limit:
                    return root.usage * 1024, root.limit * 1024
    return None


def is_gmail(client: IMAPClient) -> bool:
    """Whether folders are labels: the archive holds all mail, and only the trash erases any."""
    return bool(client.has_capability("X-GM-EXT-1"))


def holding(client: IMAPClient, mailbox: str, message_id: str) -> list[int]:
    """The UIDs of the messages there with that Message-ID."""
    client.select_folder(mailbox, readonly=True)
    return list(client.search(["HEADER", "Message-ID", message_id]))


def file(client: IMAPClient, mailbox: str, content: bytes, date: datetime) -> None:
    with _writing():
        client.append(mailbox, content, [SEEN], date)


def move(client: IMAPClient, uids: Sequence[int], destination: str) -> None:
    """Move messages out of the selected mailbox."""
    if client.has_capability("MOVE"):
        with _writing():
            client.move(uids, destination)
    else:
        _require_exact_expunge(client)
        with _writing():
            client.copy(uids, destination)
        erase(client, uids)


def erase(client: IMAPClient, uids: Sequence[int]) -> None:
    """Erase messages from the selected mailbox for good."""
    _require_exact_expunge(client)
    client.add_flags(uids, [DELETED], silent=True)
    client.uid_expunge(uids)


@contextmanager
def _writing() -> Iterator[None]:
    """Raise `FullError` if a command that needs space finds none."""
    try:
        yield
    except IMAPClientError as error:
        if "[OVERQUOTA]" in str(error).upper() and "bandwidth" not in str(error):
            raise FullError() from None
        raise


def _require_exact_expunge(client: IMAPClient) -> None:
    """Refuse if a plain EXPUNGE would also remove what other programs have flagged."""
    if not client.has_capability("UIDPLUS"):
        raise ToolError("This server cannot remove single messages safely. Use your webmail.")


def _sign_in(client: IMAPClient, server: Server, user: str, credential: Credential) -> None:
    if server.security == Security.STARTTLS:
        if not client.has_capability("STARTTLS"):
            raise HandshakeError(f"{server} offers no encryption, so the password was not sent.")
        client.starttls(tls_context())
    if not isinstance(credential, str):
        xoauth2.sign_in(server, user, credential, partial(_accepts_token, client, server))
        return
    plain = (user + credential).isascii() and (user + credential).isprintable()
    if not _accepts(
        server, partial(client.login if plain else client.plain_login, user, credential)
    ):
        raise server.sign_in_refused()


def _accepts_token(client: IMAPClient, server: Server, response: str) -> bool:
    if not client.has_capability(f"AUTH={xoauth2.MECHANISM}"):
        raise ToolError(f"{server} does not offer to sign in with OAuth.")
    # A refusal comes as a further challenge, which `oauth2_login` would answer with the token.
    answers = iter([response])
    return _accepts(
        server, lambda: client.sasl_login(xoauth2.MECHANISM, lambda _: next(answers, ""))
    )


def _accepts(server: Server, log_in: Callable[[], object]) -> bool:
    try:
        log_in()
    except LoginError as error:
        if is_busy(error) or NOT_CONNECTED in str(error):
            raise
        # The library reports a dropped connection as a refused sign-in too.
        if isinstance(error.__context__, IMAPClientAbortError):
            raise server.failure(ConnectionResetError()) from None
        return False
    return True

"""The way to an account's mail servers."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Protocol

from imapclient import IMAPClient

from deskhand_tools.accounts import credentials
from deskhand_tools.core.workspace import Service, Workspace
from deskhand_tools.mail import smtp
from deskhand_tools.mail.account import MailAccount
from deskhand_tools.mail.imap import protocol

# Takes what `smtp.transmit` takes after its client.
Transmit = Callable[[str, Sequence[str], bytes, Callable[[list[str]], None]], None]


class Link(Protocol):
    def mailboxes(self, own: MailAccount) -> AbstractContextManager[IMAPClient]: ...

    def sending(self, own: MailAccount) -> AbstractContextManager[Transmit]: ...


@dataclass(frozen=True)
class ServerLink:
    """Signs in over IMAP and SMTP."""

    workspace: Workspace

    def mailboxes(self, own: MailAccount) -> AbstractContextManager[IMAPClient]:
        return protocol.session(own.imap, own.entry.user, credentials.of(self.workspace, own.entry))

    @contextmanager
    def sending(self, own: MailAccount) -> Iterator[Transmit]:
        credential = credentials.of(self.workspace, own.entry)
        with smtp.session(own.smtp, own.entry.user, credential) as client:
            yield partial(smtp.transmit, client)


MAIL_LINK: Service[Link] = Service(ServerLink)


def signed_in(workspace: Workspace, own: MailAccount) -> AbstractContextManager[IMAPClient]:
    return MAIL_LINK.of(workspace).mailboxes(own)

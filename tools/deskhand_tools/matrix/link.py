"""Opening a signed-in connection to an account's homeserver."""

from contextlib import AbstractContextManager
from dataclasses import dataclass

from deskhand_tools.accounts.store import Account
from deskhand_tools.core.workspace import Service, Workspace
from deskhand_tools.matrix.client.link import ChatLink, Connection, require_library


@dataclass(frozen=True)
class MatrixLink:
    workspace: Workspace

    def open(self, account: Account) -> AbstractContextManager[Connection]:
        require_library()
        from deskhand_tools.matrix.client import signing_in

        return signing_in.connection(self.workspace, account)


CHAT_LINK: Service[ChatLink] = Service(MatrixLink)

"""A sign-in's tokens: keeping them in the keyring, and renewing them."""

import json
import time
from collections.abc import Generator
from contextlib import AbstractContextManager
from dataclasses import asdict, dataclass, field, replace

import httpx2

from deskhand_tools.accounts import locks
from deskhand_tools.accounts.oauth import endpoints, issuers
from deskhand_tools.accounts.oauth.issuers import Issuer
from deskhand_tools.accounts.secrets import SECRETS, SignInNeededError
from deskhand_tools.core.workspace import Workspace


@dataclass(frozen=True)
class Kept:
    """What the keyring holds. A token works only with the client that got it."""

    client_id: str
    client_secret: str = field(repr=False)
    access: str = field(repr=False)
    refresh: str = field(repr=False)
    renew_at: float


class Grant(httpx2.Auth):
    """Gives access tokens, and signs HTTP requests in. Use it outside any transaction.

    An issuer may replace the refresh token at each use, and end the grant if an old one comes
    back. So the window and the command line take turns, and each reads the keyring in its turn.

    Attributes:
        key: The `secret_key` of every account that shares it.
        issuer: The issuer's key.
    """

    def __init__(self, workspace: Workspace, key: str, issuer: str, address: str) -> None:
        self.key, self.issuer, self.address = key, issuer, address
        self._workspace, self._secrets = workspace, SECRETS.of(workspace)
        self._kept: Kept | None = None

    def token(self, refused: str = "") -> str:
        """An access token that should work, and never the one that a server has just `refused`."""
        if self._kept is None or _is_spent(self._kept, refused):
            with self._turn():
                kept = self._load()
                self._kept = self._renewed(kept) if _is_spent(kept, refused) else kept
        return self._kept.access

    def auth_flow(
        self, request: httpx2.Request
    ) -> Generator[httpx2.Request, httpx2.Response, None]:
        """A request that got 401 was not carried out, so even a write is safe to repeat."""
        token = ""
        for _ in range(2):
            token = self.token(refused=token)
            request.headers["Authorization"] = f"Bearer {token}"
            if (yield request).status_code != 401:
                return
        raise self.refusal(request.url.host)

    def refusal(self, server: object) -> SignInNeededError:
        """The error for a server that refuses even a new token."""
        return SignInNeededError(
            f"{server} refused the sign-in for {self.address}. It may have been made with another"
            " account, or the provider has turned this service off.",
            self.address,
        )

    def save(self, kept: Kept) -> None:
        with self._turn():
            self._store(kept)
            self._kept = kept

    def _turn(self) -> AbstractContextManager[None]:
        return locks.holding(self._workspace, "tokens")

    def _load(self) -> Kept:
        try:
            return Kept(**json.loads(self._secrets.get(self.key) or ""))
        except (ValueError, TypeError):
            why = f"No keyring holds the sign-in for {self.address}."
            raise SignInNeededError(why, self.address) from None

    def _store(self, kept: Kept) -> None:
        self._secrets.store(self.key, json.dumps(asdict(kept)))

    def _renewed(self, kept: Kept) -> Kept:
        try:
            new = endpoints.refresh(self._issuer_of(kept), kept.refresh)
        except endpoints.RefusedError as error:
            raise SignInNeededError(str(error), self.address) from None
        refresh = new.refresh or kept.refresh
        kept = replace(kept, access=new.access, refresh=refresh, renew_at=new.renew_at)
        self._store(kept)
        return kept

    def _issuer_of(self, kept: Kept) -> Issuer:
        client = {"client_id": kept.client_id, "client_secret": kept.client_secret}
        return issuers.get(self._workspace, self.issuer).model_copy(update=client)


def _is_spent(kept: Kept, refused: str) -> bool:
    return kept.access == refused or kept.renew_at <= time.time()

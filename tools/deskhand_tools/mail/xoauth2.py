"""Signing in to a mail server with an OAuth token, as Google and Microsoft define it."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from deskhand_tools.accounts.server import Server

if TYPE_CHECKING:
    from deskhand_tools.accounts.oauth.grant import Grant

MECHANISM = "XOAUTH2"


def sign_in(server: Server, user: str, grant: Grant, accepts: Callable[[str], bool]) -> None:
    """Offer the token, and a new one if that is refused: it may have ended before its time."""
    token = ""
    for _ in range(2):
        token = grant.token(refused=token)
        if accepts(f"user={user}\x01auth=Bearer {token}\x01\x01"):
            return
    raise grant.refusal(server)

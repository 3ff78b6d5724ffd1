"""Getting a grant from the user, in their browser. It waits on them and on the network."""

import secrets
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from deskhand_tools.accounts import credentials, store
from deskhand_tools.accounts.oauth import endpoints, issuers
from deskhand_tools.accounts.oauth.grant import Grant, Kept
from deskhand_tools.accounts.oauth.issuers import Issuer
from deskhand_tools.accounts.oauth.redirect import Redirect
from deskhand_tools.accounts.provider import provider_of
from deskhand_tools.accounts.store import Account
from deskhand_tools.core.result import Card, Item
from deskhand_tools.core.workspace import Workspace
from deskhand_tools.errors import ToolError

NOT_ALLOWED = "Access was not allowed in the browser. Try again, and tick every box there."


@dataclass(frozen=True)
class Browser:
    """A front end's way to the user. `open` takes a URL, and must not wait for them."""

    open: Callable[[str], object]
    stopped: Callable[[], bool] = lambda: False


def sign_in(
    workspace: Workspace, issuer: Issuer, address: str, kinds: Sequence[str], browser: Browser
) -> tuple[Grant, list[str]]:
    """A new grant, and those of the kinds of account that the user allowed, at least one.

    The caller gives it to an account, or else calls `credentials.release`.
    """
    if not issuer.client_id:
        raise ToolError(
            f"{issuer.name} lets only a registered client sign in, and this Deskhand has none.",
            command_hint=f"'deskhand account client {issuer.key}' shows how to make your own.",
        )
    scopes = dict.fromkeys(scope for kind in ("", *kinds) for scope in issuer.scopes.get(kind, ()))
    tokens = _ask(issuer, address, scopes, browser)
    if tokens.address and tokens.address.casefold() != address.casefold():
        raise ToolError(
            f"The browser signed in as {tokens.address[:254]!r}, not as {address}. Choose the other"
            " account there, or connect that address."
        )
    allowed = [kind for kind in kinds if _covers(tokens.scopes, issuer.scopes.get(kind, ()))]
    if not allowed:
        raise ToolError(NOT_ALLOWED)
    if not tokens.refresh:
        raise ToolError(f"{issuer.name} gave no lasting access. Try again, and allow it.")
    grant = Grant(workspace, store.new_key("oauth"), issuer.key, address)
    grant.save(
        Kept(issuer.client_id, issuer.client_secret, tokens.access, tokens.refresh, tokens.renew_at)
    )
    return grant, allowed


def sign_in_again(workspace: Workspace, account: Account, browser: Browser) -> Card:
    """Give a new grant to the account and the others of its address. What waits there is kept."""
    if not account.issuer:
        raise ToolError(
            f"{account.name} signs in with a password.",
            command_hint="To change it, add the account again.",
        )
    with workspace.reading() as ctx:
        accounts = credentials.signed_in_like(ctx, account)
    issuer, kinds = issuers.get(workspace, account.issuer), [one.kind for one in accounts]
    grant, allowed = sign_in(workspace, issuer, account.user, kinds, browser)
    notes: list[str] = []
    try:
        for one in accounts:
            if one.kind in allowed:
                notes += credentials.keep(workspace, one, grant)[1]
            else:
                notes.append(f"{provider_of(workspace, one.kind).title}: {NOT_ALLOWED}")
    finally:
        credentials.release(workspace, grant.key)
    return Card("Signed in", (Item(account.user, issuer.name),), tuple(dict.fromkeys(notes)))


def _ask(issuer: Issuer, address: str, scopes: Iterable[str], browser: Browser) -> endpoints.Tokens:
    verifier = secrets.token_urlsafe(64)
    with Redirect() as redirect:
        back = f"http://{issuer.redirect_host}:{redirect.port}"
        browser.open(endpoints.sign_in_url(issuer, address, scopes, back, redirect.state, verifier))
        code = redirect.code(browser.stopped)
    return endpoints.redeem(issuer, code, back, verifier)


def _covers(granted: Iterable[str] | None, needed: Iterable[str]) -> bool:
    """Compared by their last parts, as Microsoft takes a scope with or without its resource."""

    def names(scopes: Iterable[str]) -> set[str]:
        return {scope.rstrip("/").rpartition("/")[2].casefold() for scope in scopes}

    return granted is None or names(needed) <= names(granted)

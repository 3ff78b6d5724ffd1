"""The requests to an issuer, made by authlib through our HTTP client.

An issuer's own words are never passed on: they are someone else's text, and may quote a token.
"""

import json
import re
import time
from base64 import urlsafe_b64decode
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import unquote, urlencode

import httpx2
from authlib.oauth2.auth import ClientAuth
from authlib.oauth2.base import OAuth2Error
from authlib.oauth2.client import OAuth2Client

from deskhand_tools import http
from deskhand_tools.accounts.oauth.issuers import Issuer
from deskhand_tools.accounts.secrets import CredentialError
from deskhand_tools.connections import UnreachableError

LIMITS = http.Limits(megabytes=1, silence=20.0, total=30.0)
USUAL_SECONDS = 3600.0
EARLY_SECONDS = 300.0
TOKEN = re.compile(r"[!-~]{1,16000}")
TEMPORARY = ("temporarily_unavailable", "server_error", "slow_down")
BAD_CLIENT = ("invalid_client", "unauthorized_client", "deleted_client", "disabled_client")


class RefusedError(CredentialError):
    """The issuer gave no tokens, and asking again would not help."""


@dataclass(frozen=True)
class Tokens:
    """An issuer's answer.

    Attributes:
        renew_at: A time of `time.time`, somewhat before `access` expires.
        scopes: Those that the user allowed, or None if that is all that were asked for.
        address: Whose they are, if the issuer says.
    """

    access: str = field(repr=False)
    refresh: str = field(repr=False)
    renew_at: float
    scopes: tuple[str, ...] | None
    address: str


def sign_in_url(
    issuer: Issuer, address: str, scopes: Iterable[str], redirect: str, state: str, verifier: str
) -> str:
    parameters: dict[str, Any] = issuer.parameters | {
        "scope": " ".join(scopes),
        "redirect_uri": redirect,
        "login_hint": address,
    }
    endpoint = issuer.authorization_endpoint
    return _client(issuer).create_authorization_url(endpoint, state, verifier, **parameters)[0]


def redeem(issuer: Issuer, code: str, redirect: str, verifier: str) -> Tokens:
    return _tokens(
        issuer,
        lambda client: client.fetch_token(
            issuer.token_endpoint, code=code, redirect_uri=redirect, code_verifier=verifier
        ),
        f"{issuer.name} did not complete the sign-in. Try again, or check its client.",
    )


def refresh(issuer: Issuer, token: str) -> Tokens:
    return _tokens(
        issuer,
        lambda client: client.refresh_token(issuer.token_endpoint, token),
        f"{issuer.name} no longer accepts Deskhand's sign-in.",
    )


class _Session:
    """What authlib takes for a session. Its own have no limit of size, and trust otherwise."""

    def post(
        self, url: str, data: Mapping[str, str], headers: object, auth: ClientAuth, **_: object
    ) -> httpx2.Response:
        form = {"Accept": "application/json", "Content-Type": "application/x-www-form-urlencoded"}
        url, signed, body = auth.prepare("POST", url, form, urlencode(data))
        with http.Client(LIMITS) as client:
            return client.request("POST", url, content=str(body).encode(), headers=signed)


def _client(issuer: Issuer) -> OAuth2Client[Any, httpx2.Response]:
    method = "client_secret_post" if issuer.client_secret else "none"
    secret = issuer.client_secret or None
    return OAuth2Client(
        _Session(), issuer.client_id, secret, method, method, code_challenge_method="S256"
    )


def _tokens(
    issuer: Issuer, request: Callable[[OAuth2Client[Any, Any]], Any], refusal: str
) -> Tokens:
    try:
        return _parsed(request(_client(issuer)))
    except OAuth2Error as error:
        if error.error in BAD_CLIENT:
            raise RefusedError(
                f"{issuer.name} does not accept Deskhand's client. Check its ID and secret, and"
                " that it is registered for a desktop program."
            ) from None
        if error.error not in TEMPORARY:
            raise RefusedError(refusal) from None
    except (httpx2.HTTPError, ValueError, KeyError, TypeError, OverflowError):
        pass  # Such as a gateway's error page, which says nothing about the grant.
    raise UnreachableError(f"{issuer.name}'s sign-in service is busy or down. Try again later.")


def _parsed(answer: Mapping[str, Any]) -> Tokens:
    access, refresh, scope = (
        answer["access_token"],
        answer.get("refresh_token") or "",
        answer.get("scope"),
    )
    if not TOKEN.fullmatch(access) or (refresh and not TOKEN.fullmatch(refresh)):
        raise ValueError("It would not fit in a header or a command.")
    seconds = float(answer.get("expires_in") or USUAL_SECONDS)
    renew_at = time.time() + seconds - min(EARLY_SECONDS, seconds / 2)
    scopes = tuple(unquote(scope).split()) if isinstance(scope, str) else None
    return Tokens(access, refresh, renew_at, scopes, _address(answer.get("id_token")))


def _address(id_token: object) -> str:
    """The ID token's address. It came straight from the issuer, so TLS vouches for it."""
    try:
        return str(json.loads(urlsafe_b64decode(str(id_token).split(".")[1] + "=="))["email"])
    except (ValueError, LookupError, TypeError):
        return ""

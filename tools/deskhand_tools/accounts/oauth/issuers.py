"""The issuers, each with its client and its servers.

Google and Microsoft are known. The packager's file, then the user's, adds a client to them, and
may change any other field or describe another issuer.
"""

import json
import tempfile
from dataclasses import asdict
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError, ValidationInfo, field_validator

from deskhand_tools import http
from deskhand_tools.accounts.server import Security, Server
from deskhand_tools.core.workspace import Workspace
from deskhand_tools.errors import ToolError

FILE = "oauth-clients.json"
BUILT_IN = Path(__file__).with_name(FILE)
LARGEST_FILE = 100_000
LONGEST_ID = 300


class Issuer(BaseModel):
    """A provider that is signed in to with OAuth. What it does not offer is empty.

    Attributes:
        key: Stored with each grant, so it never changes.
        scopes: What each kind of account needs. Those under "" are asked for with any.
        parameters: Further ones for the sign-in page.
        client_secret: Google gives one even to a desktop program, and takes it for no secret.
        caldav: A URL, as is `carddav`. "{address}" stands for the user's.
        exchangers: Domains of the servers that receive its mail, which tell a custom domain's host.
    """

    model_config = ConfigDict(frozen=True, extra="forbid")

    key: str
    name: str
    authorization_endpoint: str
    token_endpoint: str
    redirect_host: Literal["127.0.0.1", "localhost"] = "127.0.0.1"
    scopes: dict[str, tuple[str, ...]] = {}
    parameters: dict[str, str] = {}
    client_id: str = ""
    client_secret: str = Field("", repr=False)
    needs_secret: bool = False
    imap: Server | None = None
    smtp: Server | None = None
    caldav: str = ""
    carddav: str = ""
    tasks: bool = True
    domains: tuple[str, ...] = ()
    exchangers: tuple[str, ...] = ()

    @field_validator("authorization_endpoint", "token_endpoint", "caldav", "carddav")
    @classmethod
    def _is_private(cls, url: str, about: ValidationInfo) -> str:
        needed = url or about.field_name in ("authorization_endpoint", "token_endpoint")
        if needed and not (http.is_private(url) and http.server(url)):
            raise ValueError("it must begin with https://")
        return url


def _microsoft(path: str) -> str:
    return f"https://login.microsoftonline.com/common/oauth2/v2.0/{path}"


KNOWN: dict[str, dict[str, Any]] = {
    "google": {
        "name": "Google",
        "authorization_endpoint": "https://accounts.google.com/o/oauth2/v2/auth",
        "token_endpoint": "https://oauth2.googleapis.com/token",
        "scopes": {
            "": ["openid", "email"],  # To notice a sign-in with another of the user's accounts.
            "mail": ["https://mail.google.com/"],
            "caldav": ["https://www.googleapis.com/auth/calendar"],
            "carddav": ["https://www.googleapis.com/auth/carddav"],
        },
        "parameters": {"access_type": "offline", "prompt": "consent"},
        "needs_secret": True,
        "imap": asdict(Server("imap.gmail.com", 993)),
        "smtp": asdict(Server("smtp.gmail.com", 465)),
        "caldav": "https://apidata.googleusercontent.com/caldav/v2/{address}/user",
        "carddav": "https://www.googleapis.com/.well-known/carddav",
        "tasks": False,
        "domains": ["gmail.com", "googlemail.com"],
        "exchangers": ["google.com", "googlemail.com"],
    },
    "microsoft": {
        "name": "Microsoft",
        "authorization_endpoint": _microsoft("authorize"),
        "token_endpoint": _microsoft("token"),
        "redirect_host": "localhost",  # Its portal takes no http://127.0.0.1.
        "scopes": {
            "": ["offline_access"],
            "mail": [
                "https://outlook.office.com/IMAP.AccessAsUser.All",
                "https://outlook.office.com/SMTP.Send",
            ],
        },
        "imap": asdict(Server("outlook.office365.com", 993)),
        "smtp": asdict(Server("smtp.office365.com", 587, Security.STARTTLS)),
        "domains": ["outlook.com", "hotmail.com", "live.com", "msn.com"],
        "exchangers": ["outlook.com", "mx.microsoft"],
    },
}


def list_all(workspace: Workspace) -> list[Issuer]:
    """Every issuer. The user's own come first, so that they can claim a known one's domain."""
    layers = (KNOWN, _read(BUILT_IN), _read(_own_file(workspace)))
    found = []
    for key in dict.fromkeys(key for layer in reversed(layers) for key in layer):
        fields: dict[str, Any] = {"name": key}
        for given in (layer.get(key, {}) for layer in layers):
            # A secret belongs to the client that it came with.
            fields |= ({"client_secret": ""} if "client_id" in given else {}) | given
        found.append(_checked(fields | {"key": key}))
    return found


def get(workspace: Workspace, key: str) -> Issuer:
    known = {issuer.key: issuer for issuer in list_all(workspace)}
    if issuer := known.get(key) or known.get(key.lower()):
        return issuer
    raise ToolError(f"There is no provider {key!r} to sign in to. Use {' or '.join(known)}.")


def set_client(workspace: Workspace, key: str, client_id: str, secret: str = "") -> Issuer:
    """Keep the user's own client, for the sign-ins that follow."""
    issuer, client_id, secret = get(workspace, key), client_id.strip(), secret.strip()
    both = client_id + secret
    if not (client_id and both.isascii() and both.isprintable()) or " " in both:
        raise ToolError(f"That is not a client ID. Copy it from {issuer.name}'s page, whole.")
    if max(len(client_id), len(secret)) > LONGEST_ID:
        raise ToolError(f"A client ID or secret has at most {LONGEST_ID} characters.")
    if issuer.needs_secret and not secret:
        raise ToolError(f"{issuer.name} needs the client's secret too.")
    path = _own_file(workspace)
    own = _read(path)
    own[issuer.key] = own.get(issuer.key, {}) | {"client_id": client_id, "client_secret": secret}
    with tempfile.NamedTemporaryFile("w", dir=path.parent, delete=False) as file:
        json.dump(own, file, indent=2)
    Path(file.name).replace(path)
    return get(workspace, key)


def _own_file(workspace: Workspace) -> Path:
    return workspace.database.path.with_name(FILE)


def _read(path: Path) -> dict[str, dict[str, Any]]:
    try:
        if path.stat().st_size > LARGEST_FILE:
            raise ToolError(f"{path} is over the limit of {LARGEST_FILE // 1000} kB.")
        entries = json.loads(path.read_bytes())
    except FileNotFoundError:
        return {}
    except (OSError, ValueError, RecursionError) as error:
        line = f" at line {error.lineno}" if isinstance(error, json.JSONDecodeError) else ""
        raise ToolError(f"{path} cannot be read as JSON{line}. Correct or delete it.") from None
    if not (isinstance(entries, dict) and all(isinstance(one, dict) for one in entries.values())):
        raise ToolError(f"{path} must hold one object for each provider. Correct or delete it.")
    return entries


def _checked(fields: dict[str, Any]) -> Issuer:
    try:
        return Issuer.model_validate(fields)
    except ValidationError as error:
        first = error.errors()[0]
        where = ".".join(map(str, (fields["key"], *first["loc"])))
        raise ToolError(f"In {FILE}, {where} is not valid: {first['msg']}.") from None

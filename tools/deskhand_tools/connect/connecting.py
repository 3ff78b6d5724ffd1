"""Connecting what was found, with one password or one sign-in. It waits on the network."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from deskhand_tools.accounts import credentials
from deskhand_tools.accounts.credentials import Credential
from deskhand_tools.accounts.oauth.signing_in import NOT_ALLOWED, Browser, sign_in
from deskhand_tools.calendar import CALDAV
from deskhand_tools.calendar.caldav.connecting import connect_caldav
from deskhand_tools.connect.discovery import Found, Offer
from deskhand_tools.contacts.carddav.connecting import connect_carddav
from deskhand_tools.core.result import Card, Item
from deskhand_tools.core.workspace import Workspace
from deskhand_tools.errors import ToolError
from deskhand_tools.mail import MAIL
from deskhand_tools.mail.connecting import connect_servers


@dataclass(frozen=True)
class Request:
    """The kinds of account that the user chose. `user` is the name to sign in with, if another."""

    found: Found
    kinds: Collection[str]
    display_name: str = ""
    user: str = ""

    def offers(self) -> list[Offer]:
        if chosen := [offer for offer in self.found.offers if offer.kind in self.kinds]:
            return chosen
        raise ToolError(f"That was not found for {self.found.address}.")


@dataclass(frozen=True)
class Outcome:
    """What was connected, which is at least one account, and why each other was not."""

    card: Card
    failures: tuple[str, ...]


def with_password(workspace: Workspace, request: Request, password: str) -> Outcome:
    return _connect(workspace, request, request.offers(), password, request.user.strip())


def with_browser(workspace: Workspace, request: Request, browser: Browser) -> Outcome:
    found, offers = request.found, request.offers()
    if found.issuer is None:
        raise ToolError(f"{found.provider} needs a password.")
    kinds = [offer.kind for offer in offers]
    grant, allowed = sign_in(workspace, found.issuer, found.address, kinds, browser)
    try:
        chosen = [offer for offer in offers if offer.kind in allowed]
        outcome = _connect(workspace, request, chosen, grant)
    finally:
        credentials.release(workspace, grant.key)
    denied = [_failure(offer, NOT_ALLOWED) for offer in offers if offer.kind not in allowed]
    return Outcome(outcome.card, (*outcome.failures, *denied))


def _connect(
    workspace: Workspace,
    request: Request,
    offers: Sequence[Offer],
    credential: Credential,
    user: str = "",
) -> Outcome:
    address, user = request.found.address, user or request.found.address
    cards: dict[Offer, Card] = {}
    errors: dict[Offer, str] = {}
    for offer in offers:
        try:
            if offer.kind == MAIL:
                imap, smtp = offer.servers
                cards[offer] = connect_servers(
                    workspace, address, user, credential, request.display_name, [imap], [smtp]
                )
            else:
                connect = connect_caldav if offer.kind == CALDAV else connect_carddav
                cards[offer] = connect(workspace, offer.url, user, credential)
        except ToolError as error:
            errors[offer] = str(error)
    if not cards:
        raise ToolError(errors[offers[0]])
    items = tuple(Item(offer.title, card.items[0].detail) for offer, card in cards.items())
    # Each card's first note is its own agreement.
    notes = dict.fromkeys(note for card in cards.values() for note in card.notes[1:])
    failures = tuple(_failure(offer, why) for offer, why in errors.items())
    return Outcome(Card(f"{address} is connected", items, tuple(notes)), failures)


def _failure(offer: Offer, why: str) -> str:
    return f"{offer.title} could not be connected. {why}"

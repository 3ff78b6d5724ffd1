"""Finding what an address has, and how to sign in to it. It sends only the domain."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from urllib.parse import quote

from deskhand_tools import http
from deskhand_tools.accounts import presets
from deskhand_tools.accounts.oauth import issuers
from deskhand_tools.accounts.oauth.issuers import Issuer
from deskhand_tools.accounts.server import Server
from deskhand_tools.calendar import CALDAV
from deskhand_tools.connect import probes
from deskhand_tools.contacts import CARDDAV
from deskhand_tools.contacts.contact import is_email
from deskhand_tools.core.workspace import Service, Workspace
from deskhand_tools.errors import ToolError
from deskhand_tools.mail import MAIL
from deskhand_tools.mail import discovery as mail_discovery
from deskhand_tools.mail.discovery import Lookup, within
from deskhand_tools.mail.mime.composing import wire_address

DNS: Service[Lookup] = Service(lambda workspace: mail_discovery.dns_lookup)
TITLES = {MAIL: "Mail", CALDAV: "Calendars", CARDDAV: "Contacts"}


@dataclass(frozen=True)
class Offer:
    """One account that can be connected: at a `url`, or mail on its IMAP and SMTP `servers`."""

    kind: str
    title: str
    url: str = ""
    servers: tuple[Server, ...] = ()

    @property
    def hosts(self) -> str:
        names = [server.host for server in self.servers] or [http.host(self.url)]
        return " and ".join(dict.fromkeys(names))


@dataclass(frozen=True)
class Found:
    """What an address has. With an `issuer` the user signs in there, and else with a password.

    Attributes:
        provider: Its name, or else the address's domain.
        preset: How the provider takes a password, if it is known to.
    """

    address: str
    provider: str
    offers: tuple[Offer, ...]
    issuer: Issuer | None = None
    preset: presets.Preset | None = None

    @property
    def password_help(self) -> str:
        return self.preset.password_help if self.preset else presets.ANY_PASSWORD

    @property
    def missing(self) -> str:
        """A line on what it lacks, if anything."""
        kinds = {offer.kind for offer in self.offers}
        if not (lacking := [title.lower() for kind, title in TITLES.items() if kind not in kinds]):
            return ""
        if not (self.issuer or self.preset):
            return f"Not found: {' and '.join(lacking)}."
        feed = f" {presets.SUBSCRIBE}" if self.issuer and CALDAV not in kinds else ""
        return f"Its {' and '.join(lacking)} cannot be connected this way.{feed}"

    def with_password(self) -> "Found":
        """What a password opens, for a user who would rather not sign in with the browser."""
        if self.issuer and not self.preset:
            raise ToolError(f"{self.provider} takes no password. Sign in with the browser.")
        return _of_preset(self.address, self.preset) if self.preset else self


def find(workspace: Workspace, address: str) -> Found:
    """Look at the known providers, then at the domain's own servers. It waits on the network."""
    address, lookup = address.strip(), DNS.of(workspace)
    if not is_email(address):
        raise ToolError("Give the whole email address, such as you@example.org.")
    domain, known = wire_address(address).rpartition("@")[2].lower(), issuers.list_all(workspace)
    issuer = next((one for one in known if domain in one.domains), None)
    preset = presets.for_address(address)
    if not (issuer or preset):
        for exchanger, _ in lookup(domain, "MX")[:1]:
            issuer = next((one for one in known if within(exchanger, one.exchangers)), None)
            preset = mail_discovery.hosting(exchanger)
    if issuer:
        return Found(address, issuer.name, _offers(address, issuer), issuer, preset)
    if preset:
        return _of_preset(address, preset)
    if offers := _own_servers(domain, lookup):
        return Found(address, domain, offers)
    raise ToolError(
        f"No mail, calendar or contacts server was found for {domain}. Check the address and the"
        " network, or enter the servers from your provider's help page.",
        command_hint="Use 'deskhand account add'.",
    )


def _of_preset(address: str, preset: presets.Preset) -> Found:
    return Found(address, preset.name, _offers(address, preset), preset=preset)


def _offers(address: str, provider: Issuer | presets.Preset) -> tuple[Offer, ...]:
    caldav, carddav = (
        url.replace("{address}", quote(address, safe="@"))
        for url in (provider.caldav, provider.carddav)
    )
    calendars = "Calendars and tasks" if provider.tasks else TITLES[CALDAV]
    servers = (provider.imap, provider.smtp) if provider.imap and provider.smtp else ()
    offers = (
        Offer(MAIL, TITLES[MAIL], servers=servers),
        Offer(CALDAV, calendars, caldav),
        Offer(CARDDAV, TITLES[CARDDAV], carddav),
    )
    return tuple(offer for offer in offers if offer.url or offer.servers)


def _own_servers(domain: str, lookup: Lookup) -> tuple[Offer, ...]:
    def mail(protocol: str) -> Server | None:
        return probes.first_greeting(mail_discovery.candidates(domain, protocol, lookup))

    with ThreadPoolExecutor(4) as pool:
        servers = pool.map(mail, ("imap", "smtp"))
        urls = pool.map(lambda name: probes.dav_url(domain, name, lookup), ("caldav", "carddav"))
        (imap, smtp), (caldav, carddav) = servers, urls
    return _offers("", presets.Preset("", domain, "", caldav, imap, smtp, carddav=carddav))

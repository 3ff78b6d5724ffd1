"""The source that the user connected, and whether asking it leaves the home."""

import ipaddress
from dataclasses import dataclass
from typing import Literal
from urllib.parse import urlsplit

from deskhand_tools.core.preferences import Preferences

WIKIPEDIA = "https://en.wikipedia.org"
HOME_NETWORKS = "127.0.0.0/8 10.0.0.0/8 172.16.0.0/12 192.168.0.0/16 ::1/128 fc00::/7".split()
HOME_DOMAINS = (".local", ".home.arpa", ".internal", ".lan")


@dataclass(frozen=True)
class Source:
    """A Kiwix server with one of its books, or a Wikipedia.

    Attributes:
        book: The Kiwix server's name for the ZIM file.
        title: What cards call the source.
        is_wikipedia: Whether the text needs Wikipedia's credit.
        contact: How Wikimedia can reach the user, if they chose to say.
    """

    kind: Literal["kiwix", "wikipedia"]
    url: str
    book: str = ""
    title: str = "Wikipedia"
    is_wikipedia: bool = True
    contact: str = ""

    def __post_init__(self) -> None:
        parts = urlsplit(self.url)
        if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
            raise ValueError("the address must be like http://192.168.1.20:8080")
        if not (self.contact.isascii() and self.contact.isprintable()):
            raise ValueError("the contact must be an email or web address in plain letters")

    @property
    def host(self) -> str:
        """The host with its port, as the user is told it."""
        return urlsplit(self.url).netloc

    @property
    def name(self) -> str:
        """The host without its port."""
        return urlsplit(self.url).hostname or ""

    @property
    def online(self) -> bool:
        return self.kind == "wikipedia" or not is_home(self.name)

    def disclosure(self) -> str:
        """A sentence that tells the user what goes where."""
        if not self.online:
            return (
                f"The words you look up go to {self.host}, on this computer or your home network."
                " Nothing goes to the internet."
            )
        readable = " They travel unencrypted." if self.url.startswith("http:") else ""
        contact = f" and your contact, {self.contact}" if self.contact else ""
        return (
            f"The words you look up go over the internet to {self.host}, which also sees your IP"
            f" address{contact}.{readable} Words from your request go at once; any others wait"
            " for your approval."
        )


@dataclass(frozen=True)
class WikipediaPreferences(Preferences):
    """Adds the connected source to the preferences."""

    facts: Source | None = None


def source_in(preferences: Preferences) -> Source | None:
    return preferences.facts if isinstance(preferences, WikipediaPreferences) else None


def is_home(host: str) -> bool:
    """Whether an address, or the form of a name, belongs to this computer or a home network."""
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        is_bare_name = "." not in host and host[:1].isalpha()  # A bare number is an address.
        return is_bare_name or host.endswith(HOME_DOMAINS)
    return any(address in ipaddress.ip_network(network) for network in HOME_NETWORKS)

"""Where a model server is. No message quotes what was typed, since a key may be in it."""

import ipaddress
import re
from dataclasses import dataclass
from urllib.parse import quote, urlsplit

from deskhand_models.errors import ServerError

MAX_LENGTH = 2000
NOT_AN_ADDRESS = "That is not a model server's address. Write it like http://192.168.1.20:8080/v1."
HOLDS_SECRET = "A model server's address holds no password and no query. Give the key by itself."
_PORTS = {"http": 80, "https": 443}
_HOME_DOMAINS = (".local", ".lan", ".home.arpa", ".internal")
_NAME = re.compile(r"[\w-]+(?:\.[\w-]+)*\.?", re.ASCII)


@dataclass(frozen=True)
class Address:
    scheme: str
    host: str
    port: int
    path: str

    @classmethod
    def parse(cls, text: str) -> "Address":
        """Read a typed address. With no path it is /v1.

        With no scheme it is http nearby, and https on the internet, where others could read it.
        """
        text = text.strip()
        if "@" in text or "?" in text:
            raise ServerError(HOLDS_SECRET)
        if len(text) > MAX_LENGTH or " " in text or not text.isprintable():
            raise ServerError(NOT_AN_ADDRESS)
        try:
            parts = urlsplit(text if "://" in text else f"http://{text}")
            host, port = (parts.hostname or "").encode("idna").decode(), parts.port
        except ValueError:
            raise ServerError(NOT_AN_ADDRESS) from None
        if parts.scheme not in _PORTS or port == 0 or not (_NAME.fullmatch(host) or _ip(host)):
            raise ServerError(NOT_AN_ADDRESS)
        path = re.sub(r"/(?:chat/completions|models)$", "", parts.path.rstrip("/") or "/v1")
        address = cls(parts.scheme, host, port or _PORTS[parts.scheme], quote(path, safe="/%:"))
        return address if "://" in text or address.is_nearby else cls.parse(f"https://{text}")

    def __str__(self) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        return host if self.port == _PORTS[self.scheme] else f"{host}:{self.port}"

    @property
    def origin(self) -> str:
        return f"{self.scheme}://{self}"

    @property
    def url(self) -> str:
        return self.origin + self.path

    @property
    def root(self) -> str:
        """The URL without /v1, under which a server has an API of its own."""
        return self.url.removesuffix("/v1")

    @property
    def is_loopback(self) -> bool:
        """Whether it is this computer. That includes 0.0.0.0, which servers print."""
        if ip := _ip(self.host):
            return ip.is_loopback or ip.is_unspecified
        return self.host.rstrip(".") == "localhost"

    @property
    def is_nearby(self) -> bool:
        """Whether it is on this computer or its own network, where no proxy leads."""
        if ip := _ip(self.host):
            return not ip.is_global  # Unlike `is_private`, this takes in a VPN's 100.64.0.0/10.
        name = self.host.rstrip(".")
        return "." not in name or name.endswith(_HOME_DOMAINS)

    def disclosure(self) -> str:
        return (
            f"Your requests and the results of tools, such as events and mail, go to {self}."
            " Tools, checks and approvals stay on this computer."
        )

    def exposure(self) -> str:
        """A warning if what is sent can be read on the way."""
        if self.scheme == "https" or self.is_loopback:
            return ""
        return "Plain http is unencrypted: others on the network can read all that, and the key."


def _ip(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        ip = ipaddress.ip_address(host)
    except ValueError:
        return None
    return getattr(ip, "ipv4_mapped", None) or ip

"""Where a mail server is, how the way to it is protected, and why it could not be reached."""

import ipaddress
import socket
import ssl
from dataclasses import dataclass
from enum import StrEnum
from urllib.parse import urlsplit

from deskhand_tools.errors import ToolError

TIMEOUT_SECONDS = 30.0


class Security(StrEnum):
    TLS = "tls"
    STARTTLS = "starttls"
    PLAIN = "plain"


class UnreachableError(ToolError):
    """No connection, or it dropped. Trying later may work."""


class LaterError(ToolError):
    """The server asked to be tried again later."""


class HandshakeError(ToolError):
    """The server does not speak TLS in the way that was tried."""


class CertificateError(ToolError):
    """The server could not prove who it is, so it was told nothing."""


@dataclass(frozen=True)
class Server:
    host: str
    port: int
    security: Security = Security.TLS

    def __post_init__(self) -> None:
        if self.security == Security.PLAIN and not is_loopback(self.host):
            raise ToolError(
                f"Without TLS the password would travel to {self.host} in the clear."
                " --no-tls is only for a server on this computer."
            )

    def __str__(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"

    def failure(self, error: OSError) -> ToolError:
        if isinstance(error, ssl.SSLCertVerificationError):
            return CertificateError(
                f"The certificate of {self} is not valid ({error.verify_message.rstrip('.')}), so"
                " the password was not sent. Check the server's name and this computer's date."
            )
        if isinstance(error, ssl.SSLError) and not isinstance(error, ssl.SSLEOFError):
            return HandshakeError(f"{self} did not start an encrypted connection. Check the port.")
        if isinstance(error, socket.gaierror):
            return UnreachableError(f"{self.host} cannot be found. Check its name and the network.")
        if isinstance(error, ConnectionRefusedError):
            return UnreachableError(f"Nothing answers at {self}. Check its name and port.")
        return UnreachableError(f"The connection to {self} failed. Check the network.")

    def busy(self) -> LaterError:
        return LaterError(
            f"{self} is busy, or has had too many connections or requests from this account."
            " Try again later."
        )

    def sign_in_refused(self) -> ToolError:
        return ToolError(
            f"{self} refused the user name or password. Most providers need an app password,"
            " not the one for their website. Connect the account again with it."
        )


def host_and_port(text: str) -> tuple[str, int | None]:
    """From "imap.example.org:993", in which the port is optional."""
    try:
        parts = urlsplit(f"//{text.strip()}")
        host = (parts.hostname or "").encode("idna").decode()
        if host and not (parts.path or parts.query or "@" in text or " " in host):
            return host, parts.port
    except ValueError:
        pass
    raise ToolError("Give a server as HOST or HOST:PORT, such as imap.example.org:993.")


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def tls_context() -> ssl.SSLContext:
    """Trusts the system's authorities, and Mozilla's, since Python on macOS sees none."""
    import certifi

    context = ssl.create_default_context()
    context.load_verify_locations(certifi.where())
    return context

"""Where a mail server is, how the way to it is protected, and why it could not be reached."""

from dataclasses import dataclass
from datetime import timedelta
from enum import StrEnum
from urllib.parse import urlsplit

from deskhand_tools import connections
from deskhand_tools.errors import ToolError

TIMEOUT_SECONDS = 30.0


class Security(StrEnum):
    TLS = "tls"
    STARTTLS = "starttls"
    PLAIN = "plain"


class LaterError(ToolError):
    """The server asked to be tried again later, perhaps saying how long to `wait`."""

    wait = timedelta()


@dataclass(frozen=True)
class Server:
    host: str
    port: int
    security: Security = Security.TLS

    def __post_init__(self) -> None:
        if self.security == Security.PLAIN and not connections.is_loopback(self.host):
            raise ToolError(
                f"Without TLS the password would travel to {self.host} in the clear."
                " --no-tls is only for a server on this computer."
            )

    def __str__(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"

    def failure(self, error: OSError) -> ToolError:
        return connections.failure(error, str(self), self.host, has_password=True)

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
    """Parse "imap.example.org:993", in which the port is optional."""
    try:
        parts = urlsplit(f"//{text.strip()}")
        host = connections.ascii_host(parts.hostname or "")
        if host and not (parts.path or parts.query or "@" in text or " " in host):
            return host, parts.port
    except ValueError:
        pass
    raise ToolError("Give a server as HOST or HOST:PORT, such as imap.example.org:993.")

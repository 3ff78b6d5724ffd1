"""What connections of every protocol share: whom TLS trusts, and how failures are named."""

import ipaddress
import socket
import ssl
import sys

from deskhand_tools.errors import ToolError


class UnreachableError(ToolError):
    """No connection, or it dropped. Trying later may work."""


class HandshakeError(ToolError):
    """The server does not speak TLS in the way that was tried."""


class CertificateError(ToolError):
    """The server could not prove who it is, so it was told nothing."""


def failure(error: BaseException | None, server: str, host: str, has_password: bool) -> ToolError:
    """The system's error in the user's words. `server` is `host` with its port."""
    if isinstance(error, ssl.SSLCertVerificationError):
        unsent = "the password was not sent" if has_password else "nothing was sent"
        return CertificateError(
            f"The certificate of {server} is not valid ({error.verify_message.rstrip('.')}), so"
            f" {unsent}. Check the server's name and this computer's date."
        )
    if isinstance(error, ssl.SSLError) and not isinstance(error, ssl.SSLEOFError):
        return HandshakeError(f"{server} did not start an encrypted connection. Check the port.")
    if isinstance(error, socket.gaierror):
        return UnreachableError(f"{host} cannot be found. Check its name and the network.")
    if isinstance(error, ConnectionRefusedError):
        return UnreachableError(f"Nothing answers at {server}. Check its name and port.")
    return UnreachableError(f"The connection to {server} failed. Check the network.")


def ascii_host(name: str) -> str:
    """The name as DNS knows it, or `UnicodeError`.

    Python's own codec, which sockets use, turns "straße.de" into another owner's "strasse.de".
    """
    import idna

    return (name.encode("idna") if name.isascii() else idna.encode(name, uts46=True)).decode()


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def tls_context() -> ssl.SSLContext:
    """A context that trusts the system's authorities and Mozilla's.

    Python cannot read the keychain of macOS, so there httpx2's context asks the system.
    """
    import certifi

    if sys.platform == "darwin":
        from httpx2 import create_ssl_context as create_context
    else:
        from ssl import create_default_context as create_context
    context = create_context()
    context.load_verify_locations(certifi.where())
    return context

"""A certificate authority of the tests' own, for servers on loopback."""

import ssl
from dataclasses import dataclass
from pathlib import Path

import trustme


@dataclass(frozen=True)
class Certificate:
    """`pem` holds the key and the certificate."""

    pem: bytes
    path: Path

    def context(self):
        context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        context.load_cert_chain(self.path)
        return context


class Authority:
    def __init__(self, folder):
        self._folder = folder
        self._ca = trustme.CA()
        self.path = folder / "authority.pem"
        self._ca.cert_pem.write_to_path(self.path)

    def certificate(self, host="127.0.0.1"):
        """For any other host it is a wrong certificate."""
        pem = self._ca.issue_cert(host).private_key_and_cert_chain_pem
        path = self._folder / f"{host}.pem"
        pem.write_to_path(path)
        return Certificate(pem.bytes(), path)

    def trust(self, monkeypatch):
        """As a user would: through OpenSSL's variable, which child processes inherit."""
        monkeypatch.setenv("SSL_CERT_FILE", str(self.path))

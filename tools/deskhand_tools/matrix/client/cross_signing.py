"""Signing this device as the user's own, and telling whether it is.

Other apps follow a chain: the user's *master key* signs their *self-signing key*, which signs each
of their devices. Only the self-signing key is decrypted here, and it is used once and dropped.
"""

import base64
import json
from dataclasses import dataclass

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey

from deskhand_tools.errors import ToolError
from deskhand_tools.matrix.client import secret_storage
from deskhand_tools.matrix.client.homeserver import Homeserver
from deskhand_tools.matrix.client.secret_storage import from_base64
from deskhand_tools.matrix.events import Event, part, text

SELF_SIGNING = "m.cross_signing.self_signing"
OUTDATED = (
    "The recovery key is right, but it holds an identity that has since been reset."
    f" {secret_storage.REPAIR}"
)


@dataclass(frozen=True)
class Device:
    """This device. `keys` are its public keys by id, as its own key store has them."""

    user: str
    id: str
    keys: dict[str, str]


@dataclass(frozen=True)
class Chain:
    """The keys that the server shows to other apps."""

    master: Event
    self_signing: Event
    device: Event


def is_signed(server: Homeserver, device: Device) -> bool:
    chain = _published(server, device)
    return (
        _describes(chain.device, device)
        and _has_signed(chain.master, chain.self_signing, device.user)
        and _has_signed(chain.self_signing, chain.device, device.user)
    )


def sign(server: Homeserver, device: Device, recovery_key: str) -> None:
    signer = _self_signing_key(server, device.user, recovery_key)
    public, chain = _to_base64(signer.public_key().public_bytes_raw()), _published(server, device)
    is_current = public == _public_key(chain.self_signing)
    if not (is_current and _has_signed(chain.master, chain.self_signing, device.user)):
        raise ToolError(OUTDATED)
    # A server could otherwise have keys of its own signed as the user's.
    if not _describes(chain.device, device):
        raise ToolError(
            f"{server.host} shows other keys for this device than it has, so nothing was signed."
            " Remove the account, and connect it again."
        )
    signature = {f"ed25519:{public}": _to_base64(signer.sign(_canonical(chain.device)))}
    signed = _signable(chain.device) | {"signatures": {device.user: signature}}
    server.call("POST", "keys", "signatures", "upload", body={device.user: {device.id: signed}})
    if not is_signed(server, device):  # It answers a signature that it refuses with 200 too.
        raise ToolError(f"{server.host} did not take the signature. Try again later.")


def _self_signing_key(server: Homeserver, user: str, recovery_key: str) -> Ed25519PrivateKey:
    secret = secret_storage.read_secret(server, user, SELF_SIGNING, recovery_key)
    try:
        return Ed25519PrivateKey.from_private_bytes(from_base64(secret.decode()))
    except ValueError:
        raise ToolError(secret_storage.DAMAGED) from None


def _published(server: Homeserver, device: Device) -> Chain:
    answer = server.call("POST", "keys", "query", body={"device_keys": {device.user: [device.id]}})
    return Chain(
        part(answer, "master_keys", device.user),
        part(answer, "self_signing_keys", device.user),
        part(answer, "device_keys", device.user, device.id),
    )


def _describes(published: Event, device: Device) -> bool:
    named = text(published, "user_id"), text(published, "device_id"), part(published, "keys")
    return named == (device.user, device.id, device.keys)


def _public_key(cross_signing_key: Event) -> str:
    keys = part(cross_signing_key, "keys")
    return text(keys, *keys) if len(keys) == 1 else ""


def _has_signed(signer: Event, signed: Event, user: str) -> bool:
    public = _public_key(signer)
    signature = from_base64(text(signed, "signatures", user, f"ed25519:{public}"))
    try:
        key = Ed25519PublicKey.from_public_bytes(from_base64(public))
        key.verify(signature, _canonical(signed))
    except (ValueError, InvalidSignature):
        return False
    return True


def _signable(value: Event) -> dict[str, object]:
    return {name: one for name, one in value.items() if name not in ("signatures", "unsigned")}


def _canonical(value: Event) -> bytes:
    """The bytes that a signature covers: Matrix's canonical JSON."""
    dumped = json.dumps(_signable(value), ensure_ascii=False, separators=(",", ":"), sort_keys=True)
    return dumped.encode(errors="replace")


def _to_base64(raw: bytes) -> str:
    return base64.b64encode(raw).decode().rstrip("=")

"""What a Matrix app does to set up recovery, and to judge a device.

It is written from the specification, on another library than Deskhand's own code uses.
"""

import hashlib
import hmac
import os
import textwrap
from contextlib import closing

from Crypto.Cipher import AES
from Crypto.Hash import SHA256
from Crypto.Protocol.KDF import HKDF
from Crypto.Signature import eddsa
from nio.api import Api
from unpaddedbase64 import decode_base64, encode_base64

from deskhand_tools.matrix.client.homeserver import Homeserver
from tests.support.synapse import PASSWORD

DIGITS = "123456789ABCDEFGHJKLMNPQRSTUVWXYZabcdefghijkmnopqrstuvwxyz"
KEY_ID = "k/1"


def written(key):
    """The key as an app shows it."""
    raw, parity = b"\x8b\x01" + key, 0
    for byte in raw:
        parity ^= byte
    value, digits = int.from_bytes(raw + bytes([parity])), ""
    while value:
        value, digit = divmod(value, 58)
        digits = DIGITS[digit] + digits
    return " ".join(textwrap.wrap(digits, 4))


def call(person, method, *path, body=None):
    with closing(Homeserver(person.client.homeserver, person.client.access_token)) as server:
        return server.call(method, *path, body=body)


def put(person, kind, content):
    call(person, "PUT", "user", person.id, "account_data", kind, body=content)


def sealed(key, name, plain):
    cipher_key, mac_key = HKDF(key, 32, bytes(32), SHA256, 2, name.encode())
    iv = os.urandom(8) + bytes(8)
    ciphertext = AES.new(cipher_key, AES.MODE_CTR, nonce=b"", initial_value=iv).encrypt(plain)
    parts = {"iv": iv, "ciphertext": ciphertext, "mac": hmac.digest(mac_key, ciphertext, "sha256")}
    return {part: encode_base64(value) for part, value in parts.items()}


def new_identity(person):
    """Publish new cross-signing keys, and give their seeds by name."""
    seeds = {name: os.urandom(32) for name in ("master", "self_signing", "user_signing")}
    keys = {name: eddsa.import_private_key(seed) for name, seed in seeds.items()}
    public = {
        name: encode_base64(key.public_key().export_key(format="raw")) for name, key in keys.items()
    }
    user = {"type": "m.id.user", "user": person.id}
    body = {"auth": {"type": "m.login.password", "identifier": user, "password": PASSWORD}}
    for name, key in public.items():
        entry = {"user_id": person.id, "usage": [name], "keys": {f"ed25519:{key}": key}}
        signature = eddsa.new(keys["master"], "rfc8032").sign(Api.to_canonical_json(entry).encode())
        signatures = {person.id: {f"ed25519:{public['master']}": encode_base64(signature)}}
        body[f"{name}_key"] = entry | {"signatures": signatures}
    call(person, "POST", "keys", "device_signing", "upload", body=body)
    return seeds


def set_up(person, phrase=""):
    """Give the person an identity, kept in secret storage. Returns the recovery key."""
    key, description = os.urandom(32), {"algorithm": "m.secret_storage.v1.aes-hmac-sha2"}
    if phrase:
        key = hashlib.pbkdf2_hmac("sha512", phrase.encode(), b"brine", 10, 32)
        description["passphrase"] = {"algorithm": "m.pbkdf2", "salt": "brine", "iterations": 10}
    check = sealed(key, "", bytes(32))
    del check["ciphertext"]
    put(person, f"m.secret_storage.key.{KEY_ID}", description | check)
    put(person, "m.secret_storage.default_key", {"key": KEY_ID})
    for name, seed in new_identity(person).items():
        kind = f"m.cross_signing.{name}"
        put(person, kind, {"encrypted": {KEY_ID: sealed(key, kind, encode_base64(seed).encode())}})
    return written(key)


def signed_devices(viewer, owner):
    """The Curve25519 keys of the owner's devices to which the viewer finds a whole chain."""
    found = call(viewer, "POST", "keys", "query", body={"device_keys": {owner.id: []}})
    master, signer = (found[f"{name}_keys"][owner.id] for name in ("master", "self_signing"))
    assert _is_signed(signer, *master["keys"].items())
    return [
        device["keys"][f"curve25519:{name}"]
        for name, device in found["device_keys"][owner.id].items()
        if _is_signed(device, (f"ed25519:{name}", device["keys"][f"ed25519:{name}"]))
        and _is_signed(device, *signer["keys"].items())
    ]


def _is_signed(entry, signer):
    (key_id, public), content = signer, dict(entry)
    signature = content.pop("signatures")[entry["user_id"]].get(key_id)
    content.pop("unsigned", None)
    if signature:
        verifier = eddsa.new(eddsa.import_public_key(decode_base64(public)), "rfc8032")
        verifier.verify(Api.to_canonical_json(content).encode(), decode_base64(signature))
    return bool(signature)

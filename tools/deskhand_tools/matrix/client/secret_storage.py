"""Reading a secret that the user's other apps keep on the server, under the recovery key.

The formats are those of "Secrets" in Matrix's client-server specification.
"""

import base64
import hashlib
import hmac
from functools import reduce
from operator import xor

from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.hkdf import HKDF

from deskhand_tools.errors import ToolError
from deskhand_tools.matrix.client.homeserver import Homeserver
from deskhand_tools.matrix.events import Event, number, part, text

ALGORITHM = "m.secret_storage.v1.aes-hmac-sha2"
BASE58 = "123456789ABCDEFGHJKLMNPQRSTUVWXYZabcdefghijkmnopqrstuvwxyz"
PREFIX = b"\x8b\x01"
KEY_BYTES, KEY_CHARACTERS, IV_BYTES = 32, 48, 16
MAX_TYPED = 1_000
MAX_ITERATIONS = 10_000_000  # Element uses 500,000. The server could name any number.
NO_RECOVERY = (
    "This account has no recovery key yet. Set up recovery in your Matrix app"
    " (in Element: Settings, Encryption), then try again."
)
NOT_A_KEY = "That is not a recovery key. One has 48 letters and digits, and begins with 'Es'."
MISTYPED = "That recovery key has a typing mistake. Check each character, and mind the capitals."
WRONG_KEY = "That is not this account's recovery key. If you have made a new one, use that."
WRONG_PHRASE = "That is neither this account's recovery key nor its security phrase."
REPAIR = "Make a new recovery key in your Matrix app, then try again."
MISSING = f"The recovery key is right, but the key for signing is not stored under it. {REPAIR}"
DAMAGED = f"What the server keeps under the recovery key is damaged. {REPAIR}"


def read_secret(server: Homeserver, user: str, name: str, typed: str) -> bytes:
    """Decrypt a secret with the recovery key or security phrase, which the server never gets."""
    key_id = text(server.account_data(user, "m.secret_storage.default_key"), "key")
    description = server.account_data(user, f"m.secret_storage.key.{key_id}") if key_id else {}
    if not description:
        raise ToolError(NO_RECOVERY)
    key = storage_key(typed, description)
    sealed = part(server.account_data(user, name), "encrypted", key_id)
    if not sealed:
        raise ToolError(MISSING)
    ciphertext = from_base64(text(sealed, "ciphertext"))
    cipher_key, mac_key = _derived(key, name)
    if not _is_authentic(mac_key, ciphertext, sealed):
        raise ToolError(DAMAGED if text(description, "mac") else WRONG_KEY)
    return _aes_ctr(cipher_key, sealed, ciphertext)


def storage_key(typed: str, description: Event) -> bytes:
    """The key that was typed, or that the phrase stands for, if it fits the description."""
    if text(description, "algorithm") != ALGORITHM:
        raise ToolError("This account's recovery key is of a kind that Deskhand does not know.")
    if len(typed) > MAX_TYPED:
        raise ToolError(NOT_A_KEY)
    phrase = part(description, "passphrase")
    try:
        key, wrong = _decoded(typed), WRONG_KEY
    except ToolError:
        if text(phrase, "algorithm") != "m.pbkdf2":
            raise
        key, wrong = _stretched(typed, phrase), WRONG_PHRASE
    cipher_key, mac_key = _derived(key, "")
    if text(description, "mac"):  # Without one, only a secret shows whether the key is right.
        zeros = _aes_ctr(cipher_key, description, bytes(KEY_BYTES))
        if not _is_authentic(mac_key, zeros, description):
            raise ToolError(wrong)
    return key


def from_base64(value: str) -> bytes:
    """Decode it with or without padding, as apps write both. Empty if it is not base64."""
    try:
        return base64.b64decode(value.rstrip("=") + "==")
    except ValueError:
        return b""


def _decoded(typed: str) -> bytes:
    """The key in a recovery key: base58 of a prefix, the key and a parity byte."""
    characters = "".join(typed.split())
    if len(characters) != KEY_CHARACTERS:
        raise ToolError(NOT_A_KEY)
    if not set(characters) <= set(BASE58):
        raise ToolError(MISTYPED)
    value = reduce(lambda total, digit: total * 58 + BASE58.index(digit), characters, 0)
    raw = value.to_bytes((value.bit_length() + 7) // 8)
    if not raw.startswith(PREFIX) or reduce(xor, raw):
        raise ToolError(MISTYPED)
    return raw[len(PREFIX) : -1]


def _stretched(typed: str, phrase: Event) -> bytes:
    iterations, bits = number(phrase, "iterations"), number(phrase, "bits") or 8 * KEY_BYTES
    if not (0 < iterations <= MAX_ITERATIONS and 8 <= bits <= 512):
        raise ToolError("This account's security phrase cannot be used. Give its recovery key.")
    secret, salt = typed.encode(errors="replace"), text(phrase, "salt").encode()
    return hashlib.pbkdf2_hmac("sha512", secret, salt, iterations, bits // 8)


def _derived(key: bytes, name: str) -> tuple[bytes, bytes]:
    """The keys that encrypt and authenticate the secret of that name."""
    both = HKDF(SHA256(), 2 * KEY_BYTES, bytes(KEY_BYTES), name.encode()).derive(key)
    return both[:KEY_BYTES], both[KEY_BYTES:]


def _is_authentic(mac_key: bytes, ciphertext: bytes, holder: Event) -> bool:
    mac = hmac.digest(mac_key, ciphertext, "sha256")
    return hmac.compare_digest(mac, from_base64(text(holder, "mac")))


def _aes_ctr(key: bytes, holder: Event, data: bytes) -> bytes:
    """Encrypt or decrypt, which is the same in this mode."""
    if len(iv := from_base64(text(holder, "iv"))) != IV_BYTES:
        raise ToolError(DAMAGED)
    return Cipher(algorithms.AES(key), modes.CTR(iv)).encryptor().update(data)

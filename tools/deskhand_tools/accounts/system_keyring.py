"""The system's keyring. Each backend raises its own platform's errors, so none is passed on.

Windows takes 1,280 UTF-16 units in an entry, which tokens exceed. A secret that is not taken whole
is kept in parts, which its own entry names. That is written last, so a failure loses nothing.
"""

import re
import uuid
from contextlib import suppress
from itertools import takewhile

SERVICE = "Deskhand"
PART_LENGTH = 640  # A character may take two units.
IN_PARTS = re.compile(r"deskhand-parts:([0-9a-f]{8}):([0-9]{1,3})")


def read(key: str) -> str | None:
    entry = _get(key)
    parts = [_get(name) for name in _part_names(key, entry)]
    if not parts:
        return entry
    return "".join(filter(None, parts)) if all(parts) else None


def write(key: str, secret: str) -> bool:
    """Keep the secret, and say whether that worked."""
    earlier = _part_names(key, _get(key))
    kept = _set(key, secret) or (len(secret) > PART_LENGTH and _set_in_parts(key, secret))
    if kept:
        _delete(*earlier)
    return kept


def delete(key: str) -> None:
    _delete(*_part_names(key, _get(key)), key)


def _set_in_parts(key: str, secret: str) -> bool:
    parts = [secret[start : start + PART_LENGTH] for start in range(0, len(secret), PART_LENGTH)]
    entry = f"deskhand-parts:{uuid.uuid4().hex[:8]}:{len(parts)}"
    names = _part_names(key, entry)
    # It stops at the first failure, since a locked keyring prompts at each attempt.
    written = sum(takewhile(bool, map(_set, names, parts)))
    if written == len(parts) and _set(key, entry):
        return True
    _delete(*names[:written])
    return False


def _part_names(key: str, entry: str | None) -> list[str]:
    found = IN_PARTS.fullmatch(entry or "")
    return [f"{key}/{found[1]}/{number}" for number in range(int(found[2]))] if found else []


def _get(name: str) -> str | None:
    import keyring

    try:
        return keyring.get_password(SERVICE, name)
    except Exception:  # None there, locked, or its service is gone.
        return None


def _set(name: str, text: str) -> bool:
    import keyring

    with suppress(Exception):
        keyring.set_password(SERVICE, name, text)
    return _get(name) == text  # Some backends take a write and drop it.


def _delete(*names: str) -> None:
    import keyring

    for name in names:
        with suppress(Exception):
            keyring.delete_password(SERVICE, name)

"""Whether there is a keyring. None is read or written, since that may bring up its prompt."""

import sys

import keyring

from deskhand.doctor.finding import Finding, Installation, State

REMEDY = (
    "Install and start GNOME Keyring, KWallet or KeePassXC with its Secret Service."
    if sys.platform == "linux"
    else "Remove PYTHON_KEYRING_BACKEND and keyringrc.cfg, so that the system's own is used."
)
WITHOUT = "so an account's password is asked for at each start."
SECURE_PRIORITY = 1  # From here on, the keyring package recommends a backend.


def check_keyring(_subject: Installation) -> Finding:
    try:
        chosen = keyring.get_keyring()
        backend = next(iter(getattr(chosen, "backends", ())), chosen)  # A chain uses its first.
        priority = backend.priority
    except Exception as error:  # Each backend raises its own platform's errors.
        return Finding(State.WARNING, f"The keyring does not start ({error}), {WITHOUT}", REMEDY)
    if priority <= 0:
        return Finding(State.WARNING, f"There is no keyring, {WITHOUT}", REMEDY)
    if priority < SECURE_PRIORITY:
        detail = f"Passwords go to {backend.name}, which may not protect them."
        return Finding(State.WARNING, detail, REMEDY)
    return Finding(State.OK, f"Passwords go to {backend.name}.")

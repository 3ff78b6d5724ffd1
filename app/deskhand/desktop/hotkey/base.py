"""What the backends share: reading a shortcut, and saying why it does not work."""

import re
from dataclasses import dataclass

from PySide6.QtCore import QObject, Signal

MODIFIERS = ("Ctrl", "Alt", "Shift", "Meta")
KEY = re.compile(r"[A-Z0-9]|F[1-9]|F1[0-2]|Space|Return")
QUESTION = "shortcut?"  # The running app answers it with its `Hotkey.problem`.
UNAVAILABLE = (
    "This desktop offers no global shortcuts. In its keyboard settings, bind a key to the "
    "command “deskhand quick”."
)


class ShortcutError(Exception):
    pass


@dataclass(frozen=True)
class Chord:
    """A key and its modifiers in Qt's names: on macOS, Ctrl is Command and Meta is Control."""

    modifiers: tuple[str, ...]
    key: str

    @classmethod
    def parse(cls, text: str) -> "Chord":
        *modifiers, key = (part.strip().capitalize() for part in text.split("+"))
        if not KEY.fullmatch(key) or not set(modifiers) <= set(MODIFIERS):
            raise ShortcutError("End the shortcut with a letter, a digit, Space, Return or F1–F12.")
        if not set(modifiers) - {"Shift"} and not re.fullmatch(r"F\d+", key):
            raise ShortcutError("A shortcut needs Ctrl, Alt or Meta, or it would block typing.")
        return cls(tuple(name for name in MODIFIERS if name in modifiers), key)

    def mask(self, bits: dict[str, int]) -> int:
        return sum(bits[name] for name in self.modifiers)

    def keysym(self) -> str:
        """The key's name on X11 and Wayland."""
        return self.key.lower() if len(self.key) == 1 or self.key == "Space" else self.key

    def taken(
        self, by: str = "another program", names: dict[str, str] | None = None
    ) -> ShortcutError:
        """The error for keys that are in use. `names` are the system's words for modifiers."""
        name = "+".join((names or {}).get(part, part) for part in (*self.modifiers, self.key))
        return ShortcutError(f"{name} is taken by {by}. Choose another shortcut.")


class Hotkey(QObject):
    """A global shortcut, with no backend of its own. `problem` is empty while all is well."""

    pressed = Signal()
    problem_changed = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.problem = ""

    def bind(self, shortcut: str) -> None:
        """Replaces the earlier shortcut. An empty one switches it off."""
        self.release()
        try:
            if shortcut:
                self.grab(Chord.parse(shortcut))
        except ShortcutError as error:
            self.report(str(error))
        else:
            self.report("")

    def check(self, chord: Chord) -> None:
        """Raises `ShortcutError` if it could not be bound. It keeps nothing and asks nobody."""
        self.grab(chord)
        self.release()

    def report(self, problem: str) -> None:
        self.problem = problem
        self.problem_changed.emit(problem)

    def grab(self, chord: Chord) -> None:
        raise ShortcutError(UNAVAILABLE)

    def release(self) -> None:
        """Give the keys back to the desktop."""

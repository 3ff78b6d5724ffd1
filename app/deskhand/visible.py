"""Making hidden characters visible, so that what is shown is what is there."""

import unicodedata

# Blank letters that no category marks as hidden.
BLANKS = "\u115f\u1160\u2800\u3164\uffa0"


def reveal(text: str) -> str:
    """For approvals: every control, invisible or direction-changing character by its number."""
    return _escape(text, {"Cc", "Cf", "Co", "Cs", "Zl", "Zp"}, BLANKS)


def printable(text: str) -> str:
    """For a terminal: no character that it would take as a command."""
    return _escape(text, {"Cc", "Cs"}, "\u202d\u202e")


def _escape(text: str, categories: set[str], also: str) -> str:
    def hidden(letter: str) -> bool:
        return letter not in "\n\t" and (
            unicodedata.category(letter) in categories or letter in also
        )

    lines = text.replace("\r\n", "\n")
    return "".join(f"[U+{ord(letter):04X}]" if hidden(letter) else letter for letter in lines)

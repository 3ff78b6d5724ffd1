"""Fitting text to where it is stored or shown."""

import re

CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]")


def one_line(text: str) -> str:
    """The text without line breaks, any of which would start a new header in a mail."""
    return " ".join(CONTROLS.sub(" ", text).split())


def storable(text: str) -> str:
    """The text without what SQLite or UTF-8 cannot hold."""
    return text.encode(errors="replace").decode().replace("\0", "")


def clipped(text: str, length: int) -> str:
    """The text, cut to at most `length` characters with an ellipsis."""
    return text if len(text) <= length else text[: length - 1].rstrip() + "…"

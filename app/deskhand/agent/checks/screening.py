"""Checks on a request before any model reads it."""

from deskhand_tools.errors import ToolError

MAX_REQUEST_CHARACTERS = 4000


def checked(text: str) -> str:
    """The request without stray characters. Refuses one that is empty or too long."""
    text = text.encode(errors="replace").decode().replace("\0", "").lstrip("\ufeff").strip()
    if not text:
        raise ToolError("The request is empty. Say what you would like done.")
    if len(text) > MAX_REQUEST_CHARACTERS:
        raise ToolError(
            f"The request has {len(text):,} characters, and the limit is"
            f" {MAX_REQUEST_CHARACTERS:,}. Shorten it, or write long mail in the Mail view."
        )
    return text

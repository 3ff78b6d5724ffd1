"""The user's signature, which new mail gets while it is a draft, so that the user sees it."""

import re
from dataclasses import dataclass

from deskhand_tools.core.preferences import Preferences
from deskhand_tools.text.plain import storable

MAX_LENGTH = 2000
FORWARDED = "---------- Forwarded message ----------"
# Where the user's own text ends: at the signature (RFC 3676 4.3), a quotation or a forward.
TAIL = re.compile(rf"(?:^|\n\n)(?=-- \n|{FORWARDED}\n|[^\n]* wrote:\n>)")


@dataclass(frozen=True)
class MailPreferences(Preferences):
    signature: str = ""

    def __post_init__(self) -> None:
        super().__post_init__()
        if len(self.signature) > MAX_LENGTH:
            raise ValueError(f"a signature has {MAX_LENGTH:,} characters at most")


def tidied(text: str) -> str:
    """The signature without the line of dashes, which `signed` adds."""
    return re.sub(r"\A-- ?\n", "", "\n".join(storable(text).strip().splitlines()))


def signed(preferences: Preferences, body: str) -> str:
    """The body with the signature after the user's own text, unless it has one."""
    text = preferences.signature if isinstance(preferences, MailPreferences) else ""
    text, (own, tail) = tidied(text), split(body)
    if not text or tail.startswith("-- \n"):
        return body
    return f"{own}\n\n-- \n{text}" + (f"\n\n{tail}" if tail else "")


def split(body: str) -> tuple[str, str]:
    """The user's own text, and the signature and quoted mail that follow it."""
    own, *tail = TAIL.split(body, maxsplit=1)
    return own, "".join(tail).lstrip("\n")

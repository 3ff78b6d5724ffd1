"""A name with an email address, and text that is safe in a header."""

import re
from collections.abc import Iterable
from typing import NamedTuple

CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]")
SPECIALS = re.compile(r'[,;<>@"():\\\[\]]')


class Party(NamedTuple):
    """A sender or recipient. The name may be empty."""

    name: str
    address: str

    def __str__(self) -> str:
        """As typed in a To field. Quoted, so that a name cannot pass for another recipient."""
        if not (self.name and self.address):
            return self.address or self.name
        escaped = re.sub(r'(["\\])', r"\\\1", self.name)
        name = f'"{escaped}"' if SPECIALS.search(self.name) else self.name
        return f"{name} <{self.address}>"


def one_line(text: str) -> str:
    """Without line breaks, any of which would start a new header."""
    return " ".join(CONTROLS.sub(" ", text).split())


def joined(parties: Iterable[Party]) -> str:
    return ", ".join(map(str, parties))


def parties(pairs: Iterable[Iterable[str]]) -> tuple[Party, ...]:
    """From their stored form."""
    return tuple(Party(*pair) for pair in pairs)

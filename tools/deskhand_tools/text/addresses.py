"""A name with an address, and lists of them."""

import re
from collections.abc import Iterable
from typing import NamedTuple

SPECIALS = re.compile(r'[,;<>@"():\\\[\]]')
QUOTED = r'(?<!\\)"(?:[^"\\]|\\.){0,500}"'
COMMENT = r"\((?:[^()]|\([^()]{0,200}\)){0,200}\)"
LIST_TOKEN = re.compile(rf'{COMMENT}|<[^<>]*>|[,;]|(?:{QUOTED}|[^\s,;:<>("])+|:|\s+|.')


class Party(NamedTuple):
    """A sender or recipient. The name may be empty."""

    name: str
    address: str

    def __str__(self) -> str:
        """The form typed in a To field, quoted so that a name cannot pass for another recipient."""
        if not (self.name and self.address):
            return self.address or self.name
        escaped = re.sub(r'(["\\])', r"\\\1", self.name)
        name = f'"{escaped}"' if SPECIALS.search(self.name) else self.name
        return f"{name} <{self.address}>"


def joined(parties: Iterable[Party]) -> str:
    return ", ".join(map(str, parties))


def parties(pairs: Iterable[Iterable[str]]) -> tuple[Party, ...]:
    """The people in a stored list of [name, address]."""
    return tuple(Party(*pair) for pair in pairs)


def split_list(header: str) -> list[Party]:
    """The people in an address header, also where a name lacks its quotes or brackets.

    `email.utils.getaddresses` gives nobody, or the wrong address, for such headers.
    """
    found: list[Party] = []
    tokens: list[str] = []
    addressed, has_group = False, ";" in header
    for token in (*LIST_TOKEN.findall(header), ";"):
        addressed = addressed or _is_address(token)
        if token == ":" and has_group and not addressed:
            tokens = []  # The name of a group.
        elif token == ";" or (token == "," and addressed):
            found.append(_party(tokens))
            tokens, addressed = [], False
        else:
            tokens.append(token)  # A comma before any address is in a name: "Surname, Name".
    return [party for party in found if any(party)]


def _is_address(token: str) -> bool:
    return not token.startswith("(") and "@" in re.sub(QUOTED, "", token)


def _party(tokens: list[str]) -> Party:
    addresses = list(filter(_is_address, tokens))
    bracketed = [token for token in addresses if token.startswith("<")]
    address = (bracketed or addresses or [""])[-1]
    name = "".join(token for token in tokens if token != address).strip(" \t,<>")
    if re.fullmatch(COMMENT, name):
        name = name[1:-1]
    name = re.sub(QUOTED, lambda quoted: re.sub(r"\\(.)", r"\1", quoted[0][1:-1]), name)
    return Party(name, address.strip("<>[]' \t").removeprefix("mailto:"))

"""How a feature declares what it exports."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from datetime import date
from typing import Any, NamedTuple

from deskhand_tools.core.workspace import Context

MAX_ITEMS = 20_000
MAX_CHARACTERS = 20_000_000


class JsonList(NamedTuple):
    """One key of `export --json`. Keys are printed by `position`, the lowest first.

    `entries` is given the range that was asked for, whose end is exclusive.
    """

    key: str
    position: int
    entries: Callable[[Context, date, date], list[Any]]


@dataclass(frozen=True)
class Exporter:
    """A feature's part of an export.

    Attributes:
        files: The path of each file within the export's folder, and its content.
        left_out: A sentence on each kind of data that the files do not hold.
    """

    files: Callable[[Context], Iterable[tuple[str, bytes]]] = lambda ctx: ()
    left_out: Callable[[Context], Iterable[str]] = lambda ctx: ()
    json: tuple[JsonList, ...] = ()


def split_into_files(texts: Iterable[str]) -> Iterator[tuple[str, list[str]]]:
    """Group items into files small enough to import again, with name endings "", "-2", "-3"."""
    part: list[str] = []
    size, suffix, number = 0, "", 1
    for text in texts:
        if part and (len(part) == MAX_ITEMS or size + len(text) > MAX_CHARACTERS):
            yield suffix, part
            number += 1
            part, size, suffix = [], 0, f"-{number}"
        part.append(text)
        size += len(text)
    if part:
        yield suffix, part

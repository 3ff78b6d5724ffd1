"""Splitting an export into files that are each within the limits of an import."""

from collections.abc import Iterable, Iterator

MAX_ITEMS = 20_000
MAX_CHARACTERS = 20_000_000


def numbered(texts: Iterable[str]) -> Iterator[tuple[str, list[str]]]:
    """Each file's items, with what to add to its name: nothing, then "-2", "-3" and so on."""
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

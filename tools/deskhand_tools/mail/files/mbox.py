"""Splitting an mbox file into its messages, without holding more than one."""

import re
from collections.abc import Iterator
from typing import TextIO

from deskhand_tools.mail.mime import structure

MAX_LINE = 1_000_000
# Some programs leave "From " in a body as it is, so a separator must look like one.
SEPARATOR = re.compile(r"From (?:\S+ +)?\w{3},? +\w+ +\w+ .{0,8}\d:\d\d|From (?:- *|\S+@\S+ *)?$")
HEADER = re.compile(r"[!-9;-~]+:")
ESCAPED_FROM = re.compile(r">+From ")
UTF8_MARK = "\xef\xbb\xbf"


def split(file: TextIO) -> Iterator[tuple[int, bytes]]:
    """Each message with the number of its first line. Of one that is too large, just enough."""
    lines: list[str] = []
    first, size = 1, 0
    line, number = file.readline(MAX_LINE).removeprefix(UTF8_MARK), 1
    while line:
        following = file.readline(MAX_LINE)
        if line.startswith("From ") and _separates(line, following, lines):
            yield from _message(first, lines)
            lines, first, size = [], number + 1, 0
        elif size <= structure.MAX_BYTES + 2:
            lines.append(line[1:] if ESCAPED_FROM.match(line) else line)
            size += len(lines[-1])
        line, number = following, number + 1
    yield from _message(first, lines)


def _separates(line: str, following: str, before: list[str]) -> bool:
    if SEPARATOR.match(line.rstrip("\r\n")):
        return bool(HEADER.match(following)) or not before or not before[-1].strip()
    return not before


def _message(first: int, lines: list[str]) -> Iterator[tuple[int, bytes]]:
    if any(line.strip() for line in lines):
        own = lines if lines[-1].strip("\r\n") else lines[:-1]  # The blank line is the file's.
        yield first, "".join(own).encode("latin-1")

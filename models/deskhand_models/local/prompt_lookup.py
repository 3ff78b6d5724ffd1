"""Guessing how a value goes on, since most are copied from the request."""

import re

# A wrong guess costs more than a right one saves, and short values end after any word.
_WORDS_OF_A_LONG_COPY = 4
_WORDS_AHEAD = 6
_MOST_COMPARED = 40
_REST_OF_WORD = re.compile(r"\S*?(?=[.,;!?]*(?:\s|\Z))")
_MORE_WORDS = re.compile(rf"(?:[^\S\n]*\S+){{0,{_WORDS_AHEAD}}}")


def continuation(value: str, request: str, ending: str) -> str:
    """What likely follows the start of a value, which `ending` will close. Often nothing."""
    for length in range(len(ending) - 1, 0, -1):
        if value.endswith(ending[:length]):
            return ending[length:]
    tail = re.escape(value[-_MOST_COMPARED:])
    start = r"(?<!\w)" if len(value) <= _MOST_COMPARED else ""
    found = list(re.finditer(start + tail, request, re.IGNORECASE)) if value else []
    if not found:
        return ""
    rest = request[found[-1].end() :]
    pattern = _MORE_WORDS if len(value.split()) >= _WORDS_OF_A_LONG_COPY else _REST_OF_WORD
    ahead = match[0] if (match := pattern.match(rest)) else ""
    return ahead if rest[len(ahead) :].strip(" .!?") else ahead + ending

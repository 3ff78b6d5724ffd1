"""Keeping text from acting as a marker of the prompt's format.

llama.cpp turns `</tool_response>` and the like into marker tokens even when told not to parse
special tokens. So anything shaped like a marker gets an invisible character after its `<`,
which is taken out again if the model copies it.
"""

import re
from typing import Any

_BROKEN = "<\N{WORD JOINER}"
_MARKER_START = re.compile(r"<(?=\||/?\w+[>=])", re.ASCII)
_SURROGATE = re.compile("[\ud800-\udfff]")


def neutralise(text: str) -> str:
    return _MARKER_START.sub(_BROKEN, _SURROGATE.sub("\N{REPLACEMENT CHARACTER}", text))


def neutralise_all(value: Any) -> Any:
    """Neutralise every string in a JSON value, keys included."""
    if isinstance(value, str):
        return neutralise(value)
    if isinstance(value, dict):
        return {neutralise_all(key): neutralise_all(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [neutralise_all(item) for item in value]
    return value


def restore(text: str) -> str:
    return text.replace(_BROKEN, "<")

"""Recognising a GGUF file from its header.

The `gguf` package's reader needs numpy and takes many seconds over a large vocabulary.
This one skips the arrays, so naming a model by its path does not slow the start.
"""

import mmap
import struct
from pathlib import Path

from deskhand_models.errors import ModelError

_MAGIC = b"GGUF"
_STRING, _ARRAY = 8, 9
_WIDTHS = {0: 1, 1: 1, 2: 2, 3: 2, 4: 4, 5: 4, 6: 4, 7: 1, 10: 8, 11: 8, 12: 8}
_MOST_KEYS = 10_000
_MOST_STRINGS = 2_000_000
_LONGEST_TEXT = 1 << 20
_LENGTH = struct.Struct("<Q")


def damaged(path: Path) -> ModelError:
    return ModelError(f"{path.name} is incomplete or damaged. Remove it and download it again.")


def check_magic(path: Path) -> None:
    try:
        if path.exists() and not path.is_file():
            raise ModelError(f"{path} is not a file. Name a GGUF model file.")
        with path.open("rb") as file:
            magic = file.read(len(_MAGIC))
    except OSError as error:
        raise ModelError(f"Cannot read {path}: {error.strerror}.") from error
    if magic != _MAGIC:
        raise ModelError(f"{path.name} is not a GGUF model file.")


def read_texts(path: Path) -> dict[str, str]:
    """The header's values that are text, by key."""
    check_magic(path)
    try:
        with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
            return dict(_texts(data))
    except (struct.error, KeyError, ValueError, OverflowError) as error:
        raise damaged(path) from error
    except OSError as error:
        raise ModelError(f"Cannot read {path}: {error.strerror}.") from error


def _texts(data: mmap.mmap) -> list[tuple[str, str]]:
    version, _, keys = struct.unpack_from("<IQQ", data, len(_MAGIC))
    if version not in (2, 3) or keys > _MOST_KEYS:
        raise ValueError("not a header")
    found, at = [], 24
    for _ in range(keys):
        key, at = _text(data, at)
        (kind,) = struct.unpack_from("<I", data, at)
        at += 4
        if kind == _STRING:
            value, at = _text(data, at)
            found.append((key, value))
        else:
            at = _after_array(data, at) if kind == _ARRAY else at + _WIDTHS[kind]
    return found


def _text(data: mmap.mmap, at: int) -> tuple[str, int]:
    (length,) = _LENGTH.unpack_from(data, at)
    start = at + _LENGTH.size
    if start + length > len(data):
        raise ValueError("text runs past the end")
    return data[start : start + min(length, _LONGEST_TEXT)].decode(errors="replace"), start + length


def _after_array(data: mmap.mmap, at: int) -> int:
    kind, count = struct.unpack_from("<IQ", data, at)
    at += 12
    if kind != _STRING:
        return at + int(count) * _WIDTHS[kind]
    if count > _MOST_STRINGS:
        raise ValueError("array too long")
    for _ in range(count):
        at += 8 + _LENGTH.unpack_from(data, at)[0]
    return at

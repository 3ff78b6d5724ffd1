"""A file in a mail, and the name under which it is safe to write."""

import re
import unicodedata
from dataclasses import dataclass, field

from deskhand_tools.text.plain import one_line, storable

OCTETS = "application/octet-stream"
MAX_NAME_BYTES = 180  # File systems take 255, and a number may be added.
MAX_SUFFIX = 16
FORBIDDEN = re.compile(r'[<>:"|?*]')
DEVICE = re.compile(r"(?i)(?:con|prn|aux|nul|conin\$|conout\$|(?:com|lpt)[0-9¹²³]) *(?:\.|$)")
JOINERS = "\u200c\u200d"  # Invisible, but part of the spelling in Persian and in emoji.


@dataclass(frozen=True)
class File:
    """`name` has passed `safe_name`. `type` is a media type, with its charset if that is known."""

    name: str
    type: str
    content: bytes = field(repr=False)


def safe_name(name: str) -> str:
    """The name as one visible file's, on any system: no folder, device or reversed text."""
    last = re.split(r"[/\\]", storable(name).rstrip("/\\"))[-1]
    shown = "".join(it for it in last if it in JOINERS or unicodedata.category(it) != "Cf")
    plain = FORBIDDEN.sub("_", one_line(shown)).strip(". ")
    stem, suffix = split_suffix(plain)
    room = MAX_NAME_BYTES - len(suffix.encode())
    short = (stem.encode()[:room].decode(errors="ignore") + suffix).rstrip(". ") or "attachment"
    return safe_name(f"_{short}") if DEVICE.match(short) else short


def split_suffix(name: str) -> tuple[str, str]:
    """Such as ("plan", ".pdf")."""
    stem, dot, suffix = name.rpartition(".")
    return (stem, dot + suffix) if stem and len(suffix) <= MAX_SUFFIX else (name, "")


def size_text(size: int) -> str:
    unit, name = (
        (10**9, "GB") if size >= 10**9 else (10**6, "MB") if size >= 10**6 else (1000, "kB")
    )
    return f"{max(size / unit, 0.1) if size else 0:,.1f} {name}"

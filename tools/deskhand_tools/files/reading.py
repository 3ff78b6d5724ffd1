"""Reading a text file whole, within a limit."""

import json
from pathlib import Path

from deskhand_tools.errors import ToolError

MEGABYTE = 1_000_000


def read_bytes(path: Path, megabytes: int) -> bytes:
    """The content without a byte-order mark, and as UTF-8 if it was UTF-16 or UTF-32."""
    if path.stat().st_size > megabytes * MEGABYTE:
        raise ToolError(f"It is over the limit of {megabytes} MB. Split it into smaller files.")
    data = path.read_bytes()
    encoding = json.detect_encoding(data)
    if encoding.startswith("utf-8"):
        return data.removeprefix(b"\xef\xbb\xbf")
    try:
        return data.decode(encoding).encode()
    except UnicodeError:
        raise ToolError("It is cut short or is not text. Export it again.") from None


def decode(data: bytes, warnings: list[str]) -> str:
    """Outlook and Excel still write Windows-1252, which cannot be told from its siblings."""
    try:
        return data.decode()
    except UnicodeDecodeError:
        warning = "Not UTF-8, so read as Windows-1252. If letters look wrong, save it as UTF-8."
        if warning not in warnings:
            warnings.append(warning)
        return data.decode("cp1252", errors="replace")

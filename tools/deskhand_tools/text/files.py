"""Reading a file whole, within a limit."""

from pathlib import Path

from deskhand_tools.errors import ToolError

MEGABYTE = 1_000_000


def read_bytes(path: Path, megabytes: int) -> bytes:
    if path.stat().st_size > megabytes * MEGABYTE:
        raise ToolError(f"It is over the limit of {megabytes} MB. Split it into smaller files.")
    return path.read_bytes()

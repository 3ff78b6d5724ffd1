"""The user's data as standard files, and as JSON for scripts."""

from collections import Counter
from collections.abc import Iterator
from datetime import date
from pathlib import Path
from typing import Any

from deskhand_tools.core.exporter import Exporter
from deskhand_tools.core.feature import declared
from deskhand_tools.core.result import Card, Item
from deskhand_tools.core.workspace import Context
from deskhand_tools.errors import ToolError
from deskhand_tools.storage import scratch
from deskhand_tools.text.phrasing import count

MAX_YEARS = 100


def as_json(ctx: Context, start: date, end: date) -> dict[str, list[Any]]:
    """What `export --json` prints. The range ends before `end`, and not every list heeds it."""
    if end <= start:
        raise ToolError(f"The range must end after it starts; {end} itself is not included.")
    if end.year - start.year > MAX_YEARS:
        raise ToolError(f"The range is over {MAX_YEARS} years. Choose a shorter one.")
    lists = [one for exporter in _exporters(ctx) for one in exporter.json]
    lists.sort(key=lambda one: one.position)
    return {one.key: one.entries(ctx, start, end) for one in lists}


def to_folder(ctx: Context, folder: Path) -> Card:
    """Write all files, or none, into a new or empty folder, so that nothing is overwritten."""
    home = ctx.workspace.database.path.parent
    scratch.sweep(home)
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise ToolError(f"{folder} is not an empty folder. Choose a new or empty one.")
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    counts: Counter[str] = Counter()
    with scratch.folder(home, folder) as staging:
        for name, content in (file for one in _exporters(ctx) for file in one.files(ctx)):
            relative = Path(name)
            for parent in reversed(relative.parents):
                (staging / parent).mkdir(mode=0o700, exist_ok=True)
            (staging / relative).touch(mode=0o600, exist_ok=False)
            (staging / relative).write_bytes(content)
            counts[relative.parts[0]] += 1
        for name in counts:
            (staging / name).replace(folder / name)
    items = tuple(
        Item(name, count(files, "file") if (folder / name).is_dir() else "")
        for name, files in sorted(counts.items())
    )
    notes = tuple(note for one in _exporters(ctx) for note in one.left_out(ctx))
    return Card(f"Exported to {folder}" if items else "There is nothing to export", items, notes)


def _exporters(ctx: Context) -> Iterator[Exporter]:
    return declared(ctx.workspace.features, "exporters")

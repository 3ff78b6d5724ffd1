"""What every importer is given and gives back."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from deskhand_tools.core.workspace import Context


@dataclass
class Report:
    """The lists hold one line an item: which one, and why.

    The report of a folder or zip has only `passed_over`; each file that was read has its own.
    """

    noun: str
    added: int = 0
    updated: int = 0
    unchanged: int = 0
    skipped: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    passed_over: list[str] = field(default_factory=list)


# Told how much is done, and of how much. It may raise to cancel the import.
Progress = Callable[[int, int], None]

# Raises `ToolError` if the file as a whole cannot be read.
Importer = Callable[[Context, Path, Progress], Report]

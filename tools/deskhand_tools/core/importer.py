"""How a feature declares a type of file that it imports, and what reading one gives back."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path, PurePath
from pkgutil import resolve_name

from deskhand_tools.core.workspace import Context


@dataclass
class Report:
    """What importing one file did. The lists hold one line an item: which one, and why.

    The report of a folder or zip has only `passed_over`; each file that was read has its own.
    `shared` has the reports of other features that found things of their own in the file.
    """

    noun: str
    added: int = 0
    updated: int = 0
    unchanged: int = 0
    skipped: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    passed_over: list[str] = field(default_factory=list)
    shared: list["Report"] = field(default_factory=list)

    @property
    def is_empty(self) -> bool:
        return not (self.added or self.updated or self.unchanged or self.skipped)

    def parts(self) -> list["Report"]:
        """One report for each kind of thing that the file held."""
        return [one for one in (self, *self.shared) if not one.is_empty] or [self]


# Told how much is done, and of how much. It may raise to cancel the import.
Progress = Callable[[int, int], None]


@dataclass(frozen=True)
class Importer:
    """One type of file. Its tests take a file's path, the start of its text, or both.

    Attributes:
        holds: What such a file holds, for messages: "a calendar".
        suffixes: In lower case, the usual one first.
        reader: "module:function", which is called like `read` and imported only then.
        signature: How such a file begins, in upper case. It counts for more than a suffix.
        recognises: Whether a file without a known suffix is of this type.
        unrelated: Why a file of this type that is found in a folder is about something else, if so.
        unusable: Why a file that other programs keep beside this type cannot be imported, if so.
        shares: It reads its own part of the files that another importer of its suffix takes.
    """

    holds: str
    suffixes: tuple[str, ...]
    reader: str
    signature: str = ""
    recognises: Callable[[PurePath, str], bool] = lambda path, text: False
    unrelated: Callable[[str], str] = lambda text: ""
    unusable: Callable[[PurePath], str] = lambda path: ""
    shares: bool = False

    def read(self, ctx: Context, path: Path, progress: Progress) -> Report:
        """Import a file, or raise `ToolError` if it cannot be read as a whole."""
        report: Report = resolve_name(self.reader)(ctx, path, progress)
        return report

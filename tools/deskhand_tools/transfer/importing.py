"""Importing files, folders and zip files, as one change that can be undone."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path

from deskhand_tools.core.activity import Origin
from deskhand_tools.core.importer import Report
from deskhand_tools.core.result import Card, Item, Result
from deskhand_tools.core.toolbox import Toolbox
from deskhand_tools.core.workspace import Context
from deskhand_tools.errors import ToolError
from deskhand_tools.text.phrasing import count
from deskhand_tools.text.plain import storable
from deskhand_tools.transfer.formats import Formats
from deskhand_tools.transfer.sources import Selection, Source

MAX_ITEMS = 8
NAMED_EACH = 5

# Told a file's name, and how much of the whole import is done. It may raise to cancel.
FileProgress = Callable[[str, int, int], None]


def import_files(
    toolbox: Toolbox,
    paths: Iterable[Path],
    origin: Origin,
    progress: FileProgress = lambda name, done, total: None,
) -> tuple[Result, dict[Path, Report]]:
    """Import all the paths, or nothing if one of them gives nothing readable.

    In a folder or zip, a file that cannot be read is passed over, and listed in its report.
    """
    reports: dict[Path, Report] = {}
    selections: list[Selection] = []
    formats = Formats(toolbox.workspace.features)

    def work(ctx: Context) -> Result:
        done, total = 0, sum(source.size for one in selections for source in one.sources)
        for selection in selections:
            with _blamed_on(selection.path):
                for source in selection.sources:
                    tell = partial(_tell, progress, source, done, total)
                    with selection.passing_over(source.path):
                        reports[source.path] = _read(ctx, source, formats, tell)
                    done += source.size
                _conclude(selection, formats, reports)
        passed = sum(len(files) for one in selections for files in one.passed_over.values())
        return Result(_card(reports, passed))

    with ExitStack() as opened:
        for path in dict.fromkeys(paths):
            with _blamed_on(path):
                selections.append(
                    Selection(path, formats, opened, partial(progress, path.name, 0, 0))
                )
        if not selections:
            raise ToolError("Choose a file or a folder to import.")
        result = toolbox.perform("import", work, origin)
    assert isinstance(result, Result)
    return result, reports


def problems(reports: dict[Path, Report]) -> list[str]:
    """One line for each thing that was passed over, was skipped or needs a look."""
    passed = [f"Passed over: {line}" for report in reports.values() for line in report.passed_over]
    others = [
        f"{path.name}: {kind}: {line}"
        for path, report in reports.items()
        for part in (report, *report.shared)
        for kind, lines in (("skipped", part.skipped), ("note", part.warnings))
        for line in lines
    ]
    return list(map(storable, passed + others))


def _read(
    ctx: Context, source: Source, formats: Formats, tell: Callable[[int, int], None]
) -> Report:
    """Import one file. If it fails half-way, it leaves nothing."""
    tell(0, 1)
    with source.on_disk(ctx.workspace.database.path.parent) as path, ctx.db.begin_nested():
        report = source.importer.read(ctx, path, tell)
        report.shared = [one.read(ctx, path, tell) for one in formats.sharing(source.importer)]
        return report


def _tell(
    progress: FileProgress, source: Source, before: int, total: int, done: int, of: int
) -> None:
    progress(source.path.name, before + source.size * done // (of or 1), total)


def _conclude(selection: Selection, formats: Formats, reports: dict[Path, Report]) -> None:
    lines = list(_passed_over(selection))
    if not any(source.path in reports for source in selection.sources):
        types = ", ".join(formats.suffixes)
        raise ToolError(
            " ".join((f"It holds no readable file of these types: {types}.", *lines[:3]))
        )
    if lines:
        reports[selection.path] = Report("", passed_over=lines)


def _passed_over(selection: Selection) -> Iterator[str]:
    """Lines on the files passed over, rarest reason first. Many of one type are only counted."""
    for reason, paths in sorted(selection.passed_over.items(), key=lambda pair: len(pair[1])):
        by_type: dict[str, list[Path]] = {}
        for path in paths:
            by_type.setdefault(path.suffix.lower(), []).append(path.relative_to(selection.path))
        for names in by_type.values():
            if len(names) > NAMED_EACH:
                yield f"{names[0]} and {len(names) - 1:,} more like it. {reason}"
            else:
                yield from (f"{name}. {reason}" for name in names)


@contextmanager
def _blamed_on(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise ToolError(f"{path}: {error.strerror}. Nothing was imported.") from error
    except ToolError as error:
        named = "" if str(error).startswith((path.name or str(path), str(path))) else f"{path}: "
        raise ToolError(f"{named}{error} Nothing was imported.") from error


def _card(reports: dict[Path, Report], passed_over: int) -> Card:
    read = {path: report for path, report in reports.items() if not report.passed_over}
    groups: dict[tuple[str, str], list[Report]] = {}
    for path, report in read.items():
        name = path.parent.name if path.name == "mbox" else path.name
        for part in report.parts():
            groups.setdefault((name if len(read) <= MAX_ITEMS else "", part.noun), []).append(part)
    items = tuple(
        Item(storable(name) or count(len(group), "file"), _tally(group))
        for (name, _), group in groups.items()
    )
    changed = any(part.added or part.updated for group in groups.values() for part in group)
    notes = (f"{count(passed_over, 'file')} passed over.",) if passed_over else ()
    return Card("Imported" if changed else "Nothing new to import", items, notes)


def _tally(reports: list[Report]) -> str:
    others = {
        "updated": sum(report.updated for report in reports),
        "already here": sum(report.unchanged for report in reports),
        "skipped": sum(len(report.skipped) for report in reports),
    }
    added = count(sum(report.added for report in reports), reports[0].noun)
    return ", ".join((f"{added} added", *(f"{n:,} {what}" for what, n in others.items() if n)))

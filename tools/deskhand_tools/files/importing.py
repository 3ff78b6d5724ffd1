"""Importing files of any supported type, as one change that can be undone."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from importlib import import_module
from pathlib import Path

from deskhand_tools.activity import Origin
from deskhand_tools.errors import ToolError
from deskhand_tools.files.report import Importer, Report
from deskhand_tools.phrasing import count
from deskhand_tools.result import Card, Item, Result
from deskhand_tools.toolbox import Toolbox
from deskhand_tools.workspace import Context

# Each is a function in its package's `importing` module, which is loaded only when needed.
IMPORTERS = {
    ".ics": "calendar:import_ics",
    ".vcf": "contacts:import_vcf",
    ".csv": "contacts:import_csv",
    ".mbox": "mail:import_mbox",
    ".eml": "mail:import_eml",
    ".json": "alarms:import_json",
}
SYNONYMS = {".ical": ".ics", ".vcard": ".vcf", ".tsv": ".csv", ".mbx": ".mbox"}
SIGNATURES = {b"BEGIN:VCALENDAR": ".ics", b"BEGIN:VCARD": ".vcf", b"FROM ": ".mbox"}
MAX_FILES = 50_000
MAX_ITEMS = 12

# Told the file's name, how much of it is done, and of how much. It may raise to cancel.
FileProgress = Callable[[str, int, int], None]


def import_files(
    toolbox: Toolbox,
    paths: Iterable[Path],
    origin: Origin,
    progress: FileProgress = lambda name, done, total: None,
) -> tuple[Result, dict[Path, Report]]:
    """A folder stands for the files in it. If one file cannot be read, none is imported."""
    importers = {path: _importer(path) for path in _files(paths)}
    reports: dict[Path, Report] = {}

    def work(ctx: Context) -> Result:
        for path, importer in importers.items():
            with _blamed_on(path):
                reports[path] = importer(ctx, path, partial(progress, path.name))
        return Result(_card(reports))

    result = toolbox.perform("import", work, origin)
    assert isinstance(result, Result)
    return result, reports


def problems(reports: dict[Path, Report]) -> list[str]:
    """One line for each thing that was skipped or needs a look."""
    return [
        f"{path.name}: {kind}: {line}"
        for path, report in reports.items()
        for kind, lines in (("skipped", report.skipped), ("note", report.warnings))
        for line in lines
    ]


def _files(paths: Iterable[Path]) -> list[Path]:
    files = []
    for path in paths:
        with _blamed_on(path):
            if not path.is_dir():
                files.append(path)
            elif inside := list(_inside(path)):
                files += sorted(inside)
            else:
                raise ToolError(f"The folder holds none of these: {', '.join(IMPORTERS)}.")
    if not 0 < len(files) <= MAX_FILES:
        raise ToolError(f"Choose from 1 to {MAX_FILES:,} files to import.")
    return files


def _inside(folder: Path) -> Iterator[Path]:
    """As far down as `export` writes. An Apple Mail mailbox is a folder with a file "mbox"."""
    for path in (*folder.glob("*"), *folder.glob("*/*"), *folder.glob("*/*/*")):
        known = path.suffix.lower() in IMPORTERS | SYNONYMS or path.name == "mbox"
        if known and path.is_file() and not path.name.startswith("."):
            yield path


def _importer(path: Path) -> Importer:
    with _blamed_on(path):
        path.stat()
        if not path.is_file():
            raise ToolError("It is not an ordinary file.")
        package, _, function = IMPORTERS[_type_of(path)].partition(":")
    importer: Importer = getattr(import_module(f"deskhand_tools.{package}.importing"), function)
    return importer


def _type_of(path: Path) -> str:
    """What the content says comes first: Thunderbird's mailboxes have no extension at all."""
    with path.open("rb") as file:
        start = file.read(200).removeprefix(b"\xef\xbb\xbf").lstrip().upper()
    suffix = SYNONYMS.get(path.suffix.lower(), path.suffix.lower())
    for signature, kind in SIGNATURES.items():
        if start.startswith(signature) and not (kind == ".mbox" and suffix in IMPORTERS):
            return kind
    if start.startswith(b"PK\x03\x04"):
        raise ToolError("It is a zip file or a workbook. Unpack it, or save it as CSV.")
    if suffix not in IMPORTERS:
        raise ToolError(f"Deskhand reads only these types: {', '.join(IMPORTERS)}.")
    return suffix


@contextmanager
def _blamed_on(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise ToolError(f"{path}: {error.strerror}. Nothing was imported.") from error
    except ToolError as error:
        named = "" if path.name in str(error) else f"{path}: "
        raise ToolError(f"{named}{error} Nothing was imported.") from error


def _card(reports: dict[Path, Report]) -> Card:
    groups: dict[str, list[Report]] = {}
    for path, report in reports.items():
        title = str(path.name) if len(reports) <= MAX_ITEMS else f"{path.suffix or 'Other'} files"
        groups.setdefault(title.encode(errors="replace").decode(), []).append(report)
    items = tuple(Item(title, _tally(group)) for title, group in groups.items())
    changed = any(report.added or report.updated for report in reports.values())
    return Card("Imported" if changed else "Nothing new to import", items)


def _tally(reports: list[Report]) -> str:
    others = {
        "updated": sum(report.updated for report in reports),
        "already here": sum(report.unchanged for report in reports),
        "skipped": sum(len(report.skipped) for report in reports),
    }
    added = count(sum(report.added for report in reports), reports[0].noun)
    return ", ".join((f"{added} added", *(f"{n:,} {what}" for what, n in others.items() if n)))

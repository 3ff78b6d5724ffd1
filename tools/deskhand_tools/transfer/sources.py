"""Finding the files to import in folders and zip files, and noting those that are passed over."""

import os
import shutil
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from lzma import LZMAError
from pathlib import Path, PurePath

from deskhand_tools.core.importer import Importer
from deskhand_tools.errors import ToolError
from deskhand_tools.storage import scratch
from deskhand_tools.transfer.formats import START_BYTES, Formats

MAX_FILES = 1_000_000
MAX_DEPTH = 30
MAX_UNPACKED = 50_000_000_000
# Mail and calendars shrink about tenfold. Far more than that is made to fill a disk.
MAX_RATIO, ANY_RATIO_BELOW = 200, 100_000_000
SYSTEM_FILES = frozenset({".DS_Store", "__MACOSX", "Thumbs.db", "desktop.ini"})
BAD_ZIP = (zipfile.BadZipFile, zlib.error, LZMAError, EOFError, NotImplementedError, UnicodeError)
ENCRYPTED = 0x1


@dataclass(frozen=True, slots=True)
class Source:
    """A file to read. In a zip, `path` is the zip's own followed by the name of the `member`."""

    path: Path
    importer: Importer
    size: int
    member: tuple[zipfile.ZipFile, zipfile.ZipInfo] | None = None

    @contextmanager
    def on_disk(self, home: Path) -> Iterator[Path]:
        """The file's path. A member is unpacked meanwhile with its folders, which readers use."""
        if self.member is None:
            yield self.path
            return
        archive, info = self.member
        if self.size > shutil.disk_usage(home).free:
            raise ToolError("The disk has no room to unpack it.")
        with scratch.folder(home) as folder:
            with _unzipping():
                path = Path(archive.extract(info, folder))
            yield path


class Selection:
    """What one path that the user picked stands for.

    Attributes:
        is_single: It is one plain file, which must be readable for anything to be imported.
        passed_over: The files that are not imported, by the reason.
    """

    def __init__(
        self, path: Path, formats: Formats, opened: ExitStack, tick: Callable[[], None]
    ) -> None:
        self.path, self.is_single = path, False
        self.sources: list[Source] = []
        self.passed_over: dict[str, list[Path]] = defaultdict(list)
        self._formats, self._opened, self._tick, self._seen = formats, opened, tick, 0
        size = path.stat().st_size
        if path.is_dir():
            self._add_folder(path, 0)
        elif (found := formats.of_picked(path, _start(path))) is None:
            self._add_zip(path)
        else:
            self.sources, self.is_single = [Source(path, found, size)], True

    @contextmanager
    def passing_over(self, path: Path) -> Iterator[None]:
        """Note a failure in the block as the reason for passing over this file, and go on."""
        try:
            yield
        except (ToolError, OSError) as error:
            if self.is_single or isinstance(error, TooManyError):
                raise
            reason = str(error) if isinstance(error, ToolError) else f"{error.strerror or error}."
            self.passed_over[reason].append(path)

    def _add_folder(self, folder: Path, depth: int) -> None:
        with os.scandir(folder) as listing:
            names = [entry.name for entry in listing if self._admit(entry.name)]
        for path in (folder / name for name in sorted(names)):
            self._tick()
            with self.passing_over(path):
                if path.is_dir():
                    _require_enterable(path, depth + 1)
                    self._add_folder(path, depth + 1)
                elif (found := self._formats.of_found(path, _start(path))) is None:
                    self._add_zip(path)
                else:
                    self.sources.append(Source(path, found, path.stat().st_size))

    def _add_zip(self, path: Path) -> None:
        with _unzipping():
            archive = self._opened.enter_context(zipfile.ZipFile(path))
        names = set(archive.namelist())
        if names & {"[Content_Types].xml", "mimetype"}:
            raise ToolError("It is a workbook or a document. Save its table as CSV.")
        if "deskhand.db" in names:
            raise ToolError("It is a backup, so restore it instead.")
        found: list[Source] = []
        for info in sorted(archive.infolist(), key=lambda info: info.filename):
            parts = [part for part in info.filename.replace("\\", "/").split("/") if part]
            if parts and not info.is_dir() and self._admit(*parts):
                self._tick()
                with self.passing_over(inner := path.joinpath(*parts)):
                    importer = _member_importer(self._formats, archive, info, PurePath(*parts))
                    found.append(Source(inner, importer, info.file_size, (archive, info)))
        limit = min(MAX_UNPACKED, max(ANY_RATIO_BELOW, MAX_RATIO * path.stat().st_size))
        if sum(source.size for source in found) > limit:
            raise ToolError(f"It unpacks to over {limit // 10**6:,} MB. Unpack it yourself first.")
        self.sources += found

    def _admit(self, *parts: str) -> bool:
        """Count a file. False for what an operating system leaves in any folder."""
        self._seen += 1
        if self._seen > MAX_FILES:
            raise TooManyError(f"It holds over {MAX_FILES:,} files. Import it a folder at a time.")
        return not any(part in SYSTEM_FILES or part.startswith("._") for part in parts)


class TooManyError(ToolError):
    """The limit on files, which stops the whole import."""


def _require_enterable(folder: Path, depth: int) -> None:
    if folder.is_symlink():
        raise ToolError("It is a link to another folder.")
    if folder.name.startswith(".") and not (folder / "cur").is_dir():  # A Maildir's own folders.
        raise ToolError("It is a hidden folder.")
    _require_depth(depth)


def _require_depth(depth: int) -> None:
    if depth > MAX_DEPTH:
        raise ToolError(f"It is more than {MAX_DEPTH} folders down.")


def _member_importer(
    formats: Formats, archive: zipfile.ZipFile, info: zipfile.ZipInfo, name: PurePath
) -> Importer:
    _require_depth(len(name.parts) - 1)
    if info.flag_bits & ENCRYPTED:
        raise ToolError("It has a password. Unpack it first.")
    with _unzipping(), archive.open(info) as file:
        found = formats.of_found(name, file.read(START_BYTES))
    if found is None:
        raise ToolError("It is a zip file inside another. Unpack it first.")
    return found


def _start(path: Path) -> bytes:
    if not path.is_file():
        raise ToolError("It is not an ordinary file.")
    with path.open("rb") as file:
        return file.read(START_BYTES)


@contextmanager
def _unzipping() -> Iterator[None]:
    try:
        yield
    except BAD_ZIP:
        raise ToolError("It cannot be unpacked: it is damaged, or of an unusual kind.") from None

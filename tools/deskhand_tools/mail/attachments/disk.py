"""Attachments on disk: reading what the user picked, and writing what arrived.

No tool reaches this module, so the model can neither pick a file to send nor write one.
"""

import mimetypes
import shutil
import stat
import sys
import tempfile
import time
from collections.abc import Sequence
from contextlib import suppress
from itertools import count
from pathlib import Path

from deskhand_tools.errors import ToolError
from deskhand_tools.mail.attachments import store
from deskhand_tools.mail.attachments.file import OCTETS, File, safe_name, split_suffix
from deskhand_tools.mail.attachments.store import Attachment
from deskhand_tools.text.files import MEGABYTE

# What a system shows rather than runs. Web pages and SVG would load remote things.
OPENABLE = frozenset(
    ".pdf .txt .md .csv .tsv .log .rtf .doc .docx .xls .xlsx .ppt .pptx .odt .ods .odp .odg .pages"
    " .numbers .epub .jpg .jpeg .png .gif .webp .heic .avif .bmp .tif .tiff .mp3 .m4a .wav .ogg"
    " .opus .flac .mp4 .mov .webm .mkv .zip .7z .gz .tar .ics .vcf .eml".split()
)
NOT_OPENED = (
    "Deskhand opens only documents, pictures, sound, video and archives, since other files can"
    " run programs. Save this one, and open it yourself if you trust it."
)
OPENED_SECONDS = 24 * 3600


def read(paths: Sequence[Path], beside: Sequence[Attachment] = ()) -> list[File]:
    """The files, if one mail can carry them `beside` those. Sizes are checked before reading."""
    try:
        store.check_limits([*(attachment.size for attachment in beside), *map(_size, paths)])
        return list(map(_read, paths))
    except OSError as error:
        raise ToolError(f"{error.filename} cannot be attached: {error.strerror}.") from None


def save_in(folder: Path, file: File) -> Path:
    """Write the file into the folder. A name that is taken gets a number: nothing is replaced."""
    encoding = sys.getfilesystemencoding()  # In an old locale, it lacks most letters.
    storable = file.name.encode(encoding, "replace").decode(encoding)
    stem, suffix = split_suffix(safe_name(storable))
    for number in count(1):
        path = folder / (f"{stem} ({number}){suffix}" if number > 1 else stem + suffix)
        try:
            _create(path, file.content)
        except FileExistsError:
            continue
        except OSError as error:
            raise ToolError(f"Nothing can be saved in {folder}: {error.strerror}.") from None
        break
    return path


def save_as(path: Path, file: File) -> Path:
    """Write the file where the user said. One that is there stays until the new one is whole."""
    try:
        with tempfile.TemporaryDirectory(dir=path.parent) as folder:
            return save_in(Path(folder), file).replace(path)
    except OSError as error:
        raise ToolError(f"{path} cannot be written: {error.strerror}.") from None


def can_open(name: str) -> bool:
    return split_suffix(safe_name(name))[1].lower() in OPENABLE


def copy_to_open(folder: Path, file: File) -> Path:
    """Write a private copy for another program to show. It is read-only, as edits would be lost."""
    if not can_open(file.name):
        raise ToolError(NOT_OPENED)
    clear_opened(folder)
    try:
        folder.mkdir(mode=0o700, exist_ok=True)
        path = save_in(Path(tempfile.mkdtemp(dir=folder)), file)
        path.chmod(stat.S_IRUSR)
    except OSError as error:
        raise ToolError(f"{folder} cannot be written: {error.strerror}.") from None
    return path


def clear_opened(folder: Path) -> None:
    """Delete the copies that were opened over a day ago."""
    for holder in folder.glob("*"):
        with suppress(OSError):  # Another program may still hold it.
            if time.time() - holder.stat().st_mtime > OPENED_SECONDS:
                for path in holder.iterdir():
                    path.chmod(stat.S_IRWXU)  # Windows deletes no read-only file.
                shutil.rmtree(holder)


def _size(path: Path) -> int:
    facts = path.stat()
    if not stat.S_ISREG(facts.st_mode):
        raise ToolError(f"{path} is not a file. To send a folder, put it in a zip file.")
    return facts.st_size


def _read(path: Path) -> File:
    with path.open("rb") as file:  # It may have grown since it was measured.
        content = file.read(store.MAX_MEGABYTES * MEGABYTE + 1)
    name = safe_name(path.name)
    kind, packing = mimetypes.guess_type(name)
    if not kind or packing:
        return File(name, OCTETS, content)
    with suppress(UnicodeDecodeError):
        if kind.startswith("text/") and content.decode():
            kind += "; charset=utf-8"
    return File(name, kind, content)


def _create(path: Path, content: bytes) -> None:
    """Make a new file. Exclusive creation follows no link, and a failure leaves no half."""
    path.touch(mode=0o600, exist_ok=False)
    try:
        path.write_bytes(content)
    except OSError:
        path.unlink()
        raise
    if sys.platform == "win32":  # The "mark of the web", for which Office opens it protected.
        with suppress(OSError):
            Path(f"{path}:Zone.Identifier").write_text("[ZoneTransfer]\nZoneId=3\n", "ascii")

"""Temporary folders for personal data, which do not outlive a process that is killed.

Each is noted in the data folder, beside a lock that the system frees when its holder dies.
"""

import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

PREFIX = ".deskhand-unfinished-"


@contextmanager
def folder(home: Path, parent: Path | None = None) -> Iterator[Path]:
    """A private folder in `parent`, by default in the data folder `home`."""
    from filelock import FileLock

    sweep(home)
    name = f"{PREFIX}{uuid.uuid4().hex[:12]}"
    note, path = home / f"{name}.path", (parent or home).absolute() / name
    with FileLock(note.with_suffix(".lock"), mode=0o600):
        try:
            note.touch(mode=0o600)
            note.write_bytes(os.fsencode(path))
            path.mkdir(mode=0o700)
            yield path
        finally:
            _remove(note)
    with suppress(OSError):
        note.with_suffix(".lock").unlink()


def sweep(home: Path) -> None:
    """Remove the folders whose process is gone."""
    for note in home.glob(f"{PREFIX}*.path"):
        from filelock import FileLock  # Slow to load, and seldom needed.

        with suppress(OSError):  # Also the timeout of a lock that is held.
            with FileLock(note.with_suffix(".lock"), timeout=0, mode=0o600):
                _remove(note)
            note.with_suffix(".lock").unlink()


def _remove(note: Path) -> None:
    """Remove a folder and its note. The note stays if the folder may, as on an unplugged drive."""
    path = Path(os.fsdecode(note.read_bytes()))
    if path.name == note.stem:
        shutil.rmtree(path, ignore_errors=True)
        if path.exists() or not path.parent.exists():
            return
    note.unlink()

"""Opening and saving the attachments of what the reader or the composer shows."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices

from deskhand.ui.mail import details
from deskhand.ui.shell import Shell
from deskhand_tools.core.result import Kind
from deskhand_tools.core.workspace import Workspace
from deskhand_tools.mail import drafts
from deskhand_tools.mail.attachments import disk, received
from deskhand_tools.mail.attachments.file import File
from deskhand_tools.text.phrasing import count

Load = Callable[[], list[File]]
NO_PROGRAM = "This computer has no program for that kind of file. Save it instead."


def loader(shell: Shell, key: str, index: int | None = None) -> Load:
    """What gives one or all of the files of a message, draft or outbox entry, on any thread."""
    return partial(_load, shell.services.workspace, key, index)


def open_one(shell: Shell, name: str, load: Load) -> None:
    def launch(path: Path) -> None:
        if not QDesktopServices.openUrl(QUrl.fromLocalFile(path)):
            shell.fail(NO_PROGRAM)

    if disk.can_open(name):
        shell.toast(f"Opening {name}")
        shell.run(lambda: disk.copy_to_open(shell.services.paths.opened, *load()), launch)
    else:
        shell.fail(disk.NOT_OPENED)


def save_one(shell: Shell, load: Load, path: Path) -> None:
    shell.run(lambda: disk.save_as(path, *load()), lambda _: shell.toast(f"Saved as {path.name}"))


def save_all(shell: Shell, load: Load, folder: Path) -> None:
    shell.run(
        lambda: [disk.save_in(folder, file) for file in load()],
        lambda paths: shell.toast(f"Saved {count(len(paths), 'file')} in {folder.name}"),
    )


def _load(workspace: Workspace, key: str, index: int | None) -> list[File]:
    if key.startswith(Kind.MESSAGE):
        return received.fetched(workspace, key, index)
    with workspace.reading() as ctx:
        files = drafts.files(ctx, details.draft_of(ctx, key))
    return files if index is None else files[index : index + 1]

"""The user's data: bringing it in, taking it out, and erasing the history."""

from pathlib import Path

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices

from deskhand.ui.kit.controls import Button
from deskhand.ui.kit.dialogs import confirm, pick_destination, pick_folder
from deskhand.ui.kit.layout import column
from deskhand.ui.kit.panels import group, setting
from deskhand.ui.page import Page
from deskhand.ui.shell import Shell
from deskhand_tools.core.result import Card

ERASES = "Every conversation, and the requests and look-ups in the activity log."
FOLDERS = "A whole Google Takeout, Thunderbird or Apple Mail folder."
EXPORTS = "Calendars, contacts, mail and alarms, as files that other programs read."
BACKS_UP = "The database and the settings in one file, for “deskhand restore”."


class DataSection(Page):
    def __init__(self, shell: Shell) -> None:
        super().__init__(shell)
        home = shell.services.paths.home
        kinds = "Calendars, contacts, mail and alarms, also in a zip. Or drop them on the window."
        folder = Button("Import folder…", self._pick_import)
        groups = (
            group(
                "Files",
                setting("Import", kinds, Button("Import…", shell.import_files)),
                setting("Import a folder", FOLDERS, folder),
                setting("Export", EXPORTS, Button("Export…", self._pick_export)),
                setting("Backup", BACKS_UP, Button("Back up…", self._pick_backup)),
            ),
            group(
                "Privacy",
                setting("History", ERASES, Button("Clear history…", self._ask, "danger")),
                setting("Data and log", str(home), Button("Open folder", lambda: _show(home))),
            ),
        )
        self.setLayout(column(*groups, spacing=24))

    def _pick_import(self) -> None:
        pick_folder(self, "Import", lambda folder: self.shell.import_files([folder]))

    def _pick_export(self) -> None:
        pick_folder(self, "Export to", self._export)

    def _export(self, parent: Path) -> None:
        folder = parent / f"Deskhand {self.shell.now():%Y-%m-%d %H.%M.%S}"

        def work() -> Card:
            from deskhand_tools.transfer.exporting import to_folder

            with self.shell.services.workspace.reading() as ctx:
                return to_folder(ctx, folder)

        def done(card: Card) -> None:
            text = " ".join((f"{card.headline}.", *card.notes))
            self.shell.toast(text, "Open", lambda: _show(folder))

        self.shell.toast("Exporting…")
        self.shell.run(work, done)

    def _pick_backup(self) -> None:
        name = f"deskhand-{self.shell.now():%Y-%m-%d-%H%M}.zip"
        pick_destination(self, "Back up to", name, self._back_up)

    def _back_up(self, target: Path) -> None:
        paths = self.shell.services.paths

        def work() -> None:
            from deskhand_tools.transfer import backup

            backup.create(paths.database, paths.settings, target)

        self.shell.run(work, lambda _: self.shell.toast(f"Backed up to {target}"))

    def _ask(self) -> None:
        text = f"{ERASES} This cannot be undone. Events, mail, contacts and alarms stay."
        confirm(self, "Clear the history?", text, "Clear history", self._clear)

    def _clear(self) -> None:
        shell = self.shell
        shell.conversation_dropped.emit(None)
        clear, done = shell.services.conversations.clear, "The history is cleared."
        shell.worker.between_turns(clear, lambda _: shell.toast(done), shell.fail)


def _show(folder: Path) -> None:
    QDesktopServices.openUrl(QUrl.fromLocalFile(folder))

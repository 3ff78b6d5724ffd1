"""Importing files from the window: progress, Cancel, and a report of what was skipped."""

import threading
from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QPlainTextEdit, QWidget

from deskhand.ui.kit.dialogs import Dialog, pick_files
from deskhand.ui.kit.layout import column
from deskhand.ui.kit.panels import ProgressBar
from deskhand.ui.kit.text import ElidedLabel, Label
from deskhand.ui.shell import ORIGIN, Shell
from deskhand_models.errors import StoppedError
from deskhand_tools.core.result import Result
from deskhand_tools.text.phrasing import count
from deskhand_tools.transfer.formats import ZIP, Formats
from deskhand_tools.transfer.importing import import_files, problems

MAX_PROBLEMS = 500


def start_import(parent: QWidget, shell: Shell, paths: Sequence[Path]) -> None:
    if paths:
        ImportDialog(parent, shell, paths).open()
        return
    suffixes = (*Formats(shell.toolbox.workspace.features).suffixes, ZIP)
    kinds = f"Calendars, contacts, mail and alarms (*{' *'.join(suffixes)});;All files (*)"
    pick_files(parent, "Import", kinds, lambda picked: start_import(parent, shell, picked), True)


class ImportDialog(Dialog):
    def __init__(self, parent: QWidget, shell: Shell, paths: Sequence[Path]) -> None:
        super().__init__(parent, "Importing", 560)
        self._shell = shell
        self._stop, self._running = threading.Event(), True
        self._progress = paths[0].name, 0, 0
        self._file, self._bar = ElidedLabel(paths[0].name, "muted"), ProgressBar("Import")
        self.body.addLayout(column(self._file, self._bar))
        self._close = self.add_button("Cancel", self.reject, default=True)
        timer = QTimer(self, interval=100)
        timer.timeout.connect(self._show_progress)
        timer.start()
        self._show_progress()
        shell.jobs.start("write", lambda: self._import(paths), self._report, self._failed)

    def reject(self) -> None:
        """Close, or cancel a running import and stay open until its outcome is known."""
        self._stop.set()
        if not self._running:
            super().reject()

    def _import(self, paths: Sequence[Path]) -> tuple[Result, list[str]]:
        def progress(name: str, done: int, total: int) -> None:
            self._progress = name, done, total
            if self._stop.is_set() or self._shell.closing.is_set():
                raise StoppedError

        result, reports = import_files(self._shell.toolbox, paths, ORIGIN, progress)
        return result, problems(reports)

    def _show_progress(self) -> None:
        name, done, total = self._progress
        self._file.setText("Cancelling…" if self._stop.is_set() else name)
        self._bar.set_progress(done, total)

    def _finish(self, heading: str) -> None:
        self._running = False
        self.heading.setText(heading)
        self._file.hide()
        self._bar.hide()
        self._close.set_label("Close")

    def _failed(self, message: str) -> None:
        self._finish("Nothing was imported")
        if self._stop.is_set():
            self._shell.toast("Cancelled. Nothing was imported.")
            self.reject()
        else:
            self.show_error(message)

    def _report(self, outcome: tuple[Result, list[str]]) -> None:
        result, lines = outcome
        self._finish(result.card.headline)
        for item in result.card.items:
            tally = Label(item.detail, "muted", wrap=True)
            self.body.addLayout(column(ElidedLabel(item.title, "strong"), tally, spacing=0))
        for note in result.card.notes:
            self.body.addWidget(Label(note, "muted", wrap=True))
        if lines:
            more = [f"And {len(lines) - MAX_PROBLEMS:,} more."] if len(lines) > MAX_PROBLEMS else []
            report = QPlainTextEdit("\n".join(lines[:MAX_PROBLEMS] + more), readOnly=True)
            report.setAccessibleName("Skipped items")
            report.setFixedHeight(140)
            self.body.addWidget(Label(f"{count(len(lines), 'thing')} to know", "section"))
            self.body.addWidget(report, 1)
        if result.change_id:
            self.add_button("Undo import", lambda: self._undo(result), "flat", left=True)
        QTimer.singleShot(0, self, self.fit)

    def _undo(self, result: Result) -> None:
        self._shell.undo(result.change_id)
        self.accept()

"""Alarm sounds, through the system's own player."""

import shutil
import sys
from importlib.resources import files
from pathlib import Path

from PySide6.QtCore import QObject, QProcess
from PySide6.QtWidgets import QApplication

SOUNDS = {"chime": "Chime", "marimba": "Marimba", "pulse": "Pulse", "none": "Silent"}
PLAYERS = ("afplay", "pw-play", "paplay", "aplay")


def sound_file(name: str) -> Path:
    """A sound's file, or the chime's: a mistyped setting must not silence an alarm."""
    known = name if name in SOUNDS else "chime"
    return Path(str(files("deskhand_resources"))) / "sounds" / f"{known}.wav"


def installed_players() -> list[str]:
    return [path for player in PLAYERS if (path := shutil.which(player))]


class Player(QObject):
    """Tries each installed player in turn, since one may have no server to talk to."""

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self._untried: list[str] = []
        self._file = ""
        self._process = QProcess(self)
        self._process.setStandardOutputFile(QProcess.nullDevice())
        self._process.setStandardErrorFile(QProcess.nullDevice())
        self._process.finished.connect(self._finished)
        self._process.errorOccurred.connect(self._failed)

    def play(self, name: str) -> None:
        self.stop()
        if name == "none":
            return
        self._file = str(sound_file(name))
        if sys.platform == "win32":
            _play_on_windows(self._file)
        else:
            self._untried = installed_players()
            self._try_next()

    def stop(self) -> None:
        playing, self._file = self._file, ""
        if playing and sys.platform == "win32":
            _play_on_windows(None)
        if self._process.state() != QProcess.ProcessState.NotRunning:
            self._process.kill()
            self._process.waitForFinished(500)

    def _try_next(self) -> None:
        if self._untried:
            self._process.start(self._untried.pop(0), [self._file])
        else:
            QApplication.beep()

    def _finished(self, status: int) -> None:
        if status and self._file:
            self._try_next()

    def _failed(self, error: QProcess.ProcessError) -> None:
        if error == QProcess.ProcessError.FailedToStart and self._file:
            self._try_next()


def _play_on_windows(file: str | None) -> None:
    if sys.platform == "win32":
        import winsound

        try:
            winsound.PlaySound(file, winsound.SND_FILENAME | winsound.SND_ASYNC)
        except RuntimeError:
            QApplication.beep()

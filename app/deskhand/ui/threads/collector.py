"""Collecting garbage on the UI thread alone."""

import gc

from PySide6.QtCore import QObject, QTimer

INTERVAL_MS = 250
# Python's own thresholds, for each generation. The command line's would make pauses long.
THRESHOLDS = (700, 10, 10)


class Collector(QObject):
    """Runs the garbage collector from a timer on the UI thread.

    Python collects on whichever thread allocates. A Qt object that is destroyed there, while
    the UI thread sends it an event, crashes the process.
    """

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        gc.disable()
        self._timer = QTimer(self, interval=INTERVAL_MS)
        self._timer.timeout.connect(self._collect)
        self._timer.start()

    def close(self) -> None:
        self._timer.stop()
        gc.enable()

    def _collect(self) -> None:
        counts = gc.get_count()
        if counts[0] > THRESHOLDS[0]:
            gc.collect(max(age for age, most in enumerate(THRESHOLDS) if counts[age] > most))

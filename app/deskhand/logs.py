"""The log file. It says where something failed, and never with what content."""

import logging
import os
import traceback
from io import TextIOWrapper
from logging.handlers import RotatingFileHandler
from pathlib import Path

MAX_BYTES = 1_000_000


class _Impersonal(logging.Formatter):
    """Leaves out arguments, exception messages and libraries' own words: any may quote data."""

    def format(self, record: logging.LogRecord) -> str:
        ours = record.name.startswith("deskhand")
        what = str(record.msg) if ours else f"{record.filename}:{record.lineno}"
        lines = [f"{self.formatTime(record)} {record.levelname} {record.name}: {what}"]
        error = record.exc_info[1] if record.exc_info else None
        if error:
            frames = traceback.extract_tb(error.__traceback__)
            lines += [f"  {Path(f.filename).name}:{f.lineno} in {f.name}" for f in frames]
            lines.append(f"  {type(error).__name__}")
        return "\n".join(lines)


class _PrivateFile(RotatingFileHandler):
    def _open(self) -> TextIOWrapper:
        path = Path(self.baseFilename)
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        os.close(os.open(path, os.O_CREAT | os.O_APPEND, 0o600))
        return super()._open()

    def handleError(self, record: logging.LogRecord) -> None:  # noqa: N802
        """A full disk must not add a traceback to the message that reports it."""


def start(path: Path) -> None:
    handler = _PrivateFile(path, maxBytes=MAX_BYTES, backupCount=1, encoding="utf-8", delay=True)
    handler.setFormatter(_Impersonal())
    logging.basicConfig(level=logging.WARNING, handlers=[handler])
    logging.captureWarnings(True)

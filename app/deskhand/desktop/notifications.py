"""Desktop notifications. They are an extra: alarms also ring in a window of our own."""

import asyncio
import html
import logging
import queue
import sys
import threading
from pathlib import Path

WAIT_SECONDS = 5

log = logging.getLogger(__name__)


class Notifier:
    """Sends from a thread of its own, because a notification server can be slow or absent."""

    def __init__(self, icon: Path) -> None:
        self._icon = icon
        self._queue: queue.SimpleQueue[tuple[str, str] | None] = queue.SimpleQueue()
        self._thread = threading.Thread(target=self._serve, name="notifications", daemon=True)

    def send(self, title: str, text: str) -> None:
        # Linux notification servers read the body as markup.
        self._queue.put((title, html.escape(text, quote=False) if sys.platform == "linux" else text))
        if self._thread.ident is None:
            self._thread.start()

    def close(self) -> None:
        self._queue.put(None)

    def _serve(self) -> None:
        from desktop_notifier import DesktopNotifier, Icon

        with asyncio.Runner() as runner:
            notifier = None
            while message := self._queue.get():
                try:
                    notifier = notifier or DesktopNotifier("Deskhand", Icon(path=self._icon))
                    runner.run(asyncio.wait_for(notifier.send(*message), WAIT_SECONDS))
                except Exception:
                    log.warning("A notification was not shown", exc_info=True)

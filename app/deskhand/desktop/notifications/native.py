"""Windows' toasts and macOS's Notification Center, through the desktop-notifier library."""

from __future__ import annotations

import asyncio
import logging
import threading
import uuid
from collections.abc import Callable, Coroutine
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QObject, Qt, Signal

from deskhand.desktop.notifications.base import Action, Notification, sendable

if TYPE_CHECKING:
    from desktop_notifier import DesktopNotifier

log = logging.getLogger(__name__)


class NativeNotifier(QObject):
    """`plain` shows a notification that the system does not take, or all unless `is_allowed`."""

    _posted = Signal(object)

    def __init__(self, plain: Callable[[Notification], object], is_allowed: bool = True) -> None:
        super().__init__()
        self._plain, self._is_allowed = plain, is_allowed
        # The library forgets a toast that has left the screen, though it can still be answered.
        self._shown: dict[str, Notification] = {}
        self._posted.connect(self._act, Qt.ConnectionType.QueuedConnection)
        self._inbox: asyncio.Queue[Coroutine[Any, Any, None] | None] = asyncio.Queue()
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    def show(self, notification: Notification) -> None:
        if self._is_allowed:
            self._ask(self._show(notification))
        else:
            self._plain(notification)

    def withdraw(self, notification: Notification) -> None:
        self._ask(self._withdraw(notification))

    def close(self) -> None:
        self._ask(None)
        self._thread.join(1)

    @cached_property
    def _system(self) -> DesktopNotifier:
        from desktop_notifier import DesktopNotifier

        system = DesktopNotifier("Deskhand", app_icon=None)
        system.on_clicked = system.on_button_pressed = self._heard
        return system

    def _ask(self, work: Coroutine[Any, Any, None] | None) -> None:
        if not self._loop.is_closed():
            self._loop.call_soon_threadsafe(self._inbox.put_nowait, work)
        elif work:
            work.close()

    def _run(self) -> None:
        self._loop.run_until_complete(self._serve())
        self._loop.close()

    async def _serve(self) -> None:
        """One at a time, so that a notification is never withdrawn before it is shown."""
        while work := await self._inbox.get():
            await work
        for notification in list(self._shown.values()):
            await self._withdraw(notification)

    async def _show(self, notification: Notification) -> None:
        name, taken = uuid.uuid4().hex[:16], threading.Event()
        try:
            import desktop_notifier as library

            # macOS keeps the ids of the first buttons with these labels, so a label is its id.
            buttons = tuple(library.Button(it, identifier=it) for it in notification.buttons)
            title, text = sendable(notification.title), sendable(notification.text)
            await self._system.send_notification(
                library.Notification(
                    title, text, buttons=buttons, on_dispatched=taken.set, identifier=name
                )
            )
        except Exception:  # Whatever the system does, the text is still shown.
            log.warning("The system has no notifications with buttons", exc_info=True)
        if not taken.is_set():
            self._posted.emit(partial(self._plain, notification))
        elif notification.buttons or notification.on_click:
            self._shown[name] = notification

    async def _withdraw(self, notification: Notification) -> None:
        for name in [name for name, one in self._shown.items() if one is notification]:
            del self._shown[name]
            try:
                await self._system.clear(name)
            except Exception:  # It would end this thread, and with it all later notifications.
                log.warning("A notification was not withdrawn", exc_info=True)

    def _heard(self, name: str, label: str | None = None) -> None:
        if shown := self._shown.get(name):
            self._posted.emit(shown.buttons.get(label) if label else shown.on_click)

    def _act(self, action: Action | None) -> None:
        if action:
            action()

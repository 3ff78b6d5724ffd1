"""Showing the briefing by itself, once each morning."""

from collections.abc import Callable

from PySide6.QtCore import QObject, QSettings

from deskhand.ui.chat.chat import Chat
from deskhand.ui.shell import Shell

LAST_SHOWN = "briefed"


class MorningBriefing(QObject):
    """If Deskhand was not running at the set hour, the briefing comes when it next is that day."""

    def __init__(
        self, shell: Shell, chat: Chat, memory: QSettings, notify: Callable[[str, str], object]
    ) -> None:
        super().__init__(chat)
        self._shell, self._chat, self._memory, self._notify = shell, chat, memory, notify
        shell.minute_passed.connect(self._check)
        self._check()

    def _check(self) -> None:
        now, hour = self._shell.now(), self._shell.settings.briefing_hour
        today = now.date().isoformat()
        if hour is None or now.hour < hour or self._memory.value(LAST_SHOWN) == today:
            return
        self._memory.setValue(LAST_SHOWN, today)
        self._chat.brief(lambda result: self._notify("Your briefing", result.card.headline))

"""Which words of a request name something that is stored."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from deskhand.agent.coaching import spans
from deskhand_tools.alarms import store
from deskhand_tools.calendar.queries import agenda
from deskhand_tools.core.result import Kind
from deskhand_tools.core.workspace import Context
from deskhand_tools.mail.search import searching
from deskhand_tools.text import matching
from deskhand_tools.when import Span

MAX_WORDS = 12
MAX_MESSAGES = 20
KINDS = {
    **dict.fromkeys(("list_events", "change_event", "delete_events"), Kind.EVENT),
    **dict.fromkeys(("list_alarms", "change_alarm", "cancel_alarm"), Kind.ALARM),
    **dict.fromkeys(("search_mail", "read_mail", "reply_email"), Kind.MESSAGE),
    **dict.fromkeys(("archive_mail", "delete_mail"), Kind.MESSAGE),
}


@dataclass(frozen=True)
class Names:
    """The names in some words, held against one kind of stored thing."""

    ctx: Context
    kind: Kind
    text: str
    times: Sequence[Span]

    @cached_property
    def all(self) -> list[str]:
        return spans.names(self.text, self.times)

    @cached_property
    def known(self) -> list[str]:
        """Those with a word that something stored has. Their other words stay, and may not fit."""
        return [name for name in self.all if self._share(name) > 0]

    @property
    def certain(self) -> bool:
        return any(self._share(name) == 1 for name in self.known)

    @property
    def mostly_known(self) -> bool:
        return self._share(" ".join(self.all)) > 0.5

    def _share(self, name: str) -> float:
        words = spans.naming_words(name)
        return sum(word in self._found for word in words) / max(len(words), 1)

    @cached_property
    def _found(self) -> set[str]:
        words = list(dict.fromkeys(spans.naming_words(" ".join(self.all))))
        return set(filter(self._is_stored, words[:MAX_WORDS]))

    def _is_stored(self, word: str) -> bool:
        if self.kind is Kind.EVENT:
            return agenda.mentions(self.ctx, word)
        if self.kind is Kind.ALARM:
            texts = [alarm.label for alarm in store.list_all(self.ctx)]
        else:
            found = searching.page(self.ctx, searching.Filter([word]), MAX_MESSAGES).messages
            texts = [f"{message.sender} {message.subject}" for message in found]
        return bool(matching.best(word, ((text, text) for text in texts)))

"""A conversation's events, drawn one under another."""

from functools import partial

from PySide6.QtCore import QObject, QPoint, QTimer, Signal
from PySide6.QtWidgets import QScrollArea, QWidget

from deskhand.agent import events as e
from deskhand.ui.chat.cards import CardStatus, CardView, PendingView
from deskhand.ui.chat.chat import Chat
from deskhand.ui.chat.rows import (
    QuestionRow,
    ThinkingRow,
    note_row,
    queued_row,
    remark_row,
    reply_row,
    request_row,
)
from deskhand.ui.kit.controls import Button
from deskhand.ui.kit.layout import STRETCH, clear, column, frame, row
from deskhand.ui.kit.panels import Banner
from deskhand.ui.kit.text import announce
from deskhand.ui.page import Page
from deskhand.ui.shell import Shell
from deskhand_models.messages import ReasoningDelta
from deskhand_tools.core import activity
from deskhand_tools.core.result import Kind
from deskhand_tools.core.workspace import Context

FIRST_ENTRIES = 16


class Transcript(Page):
    """Draws a chat. With `latest_only`, each request clears the one before it."""

    begun = Signal()

    def __init__(self, shell: Shell, chat: Chat, latest_only: bool = False) -> None:
        super().__init__(shell)
        self._chat, self._latest_only = chat, latest_only
        self._rows = column(spacing=8)
        self._earlier = Button("Show earlier messages", self._show_earlier, "flat")
        self._unshown: list[e.Entry] = []
        self._followers: list[CardView | PendingView] = []
        self._question: QuestionRow | None = None
        self._thinking: ThinkingRow | None = None
        self._queue = column(spacing=0)
        earlier = row(STRETCH, self._earlier, STRETCH)
        self.setLayout(column(earlier, self._rows, self._queue, spacing=0))
        self._earlier.hide()
        chat.happened.connect(self._add)
        chat.queue_changed.connect(self._show_queue)
        chat.replaced.connect(self._restart)
        chat.busy_changed.connect(self._show_work)
        shell.worker.activity_changed.connect(self._show_work)

    def is_empty(self) -> bool:
        return self._rows.count() == 0

    def last_card(self) -> CardView | None:
        """The last row, if it is a card."""
        last = None if self.is_empty() else self._rows.itemAt(self._rows.count() - 1)
        view = last.widget() if last else None
        return view if isinstance(view, CardView) else None

    def refresh(self) -> None:
        cards = [view for view in self._followers if isinstance(view, CardView)]
        ids = [card.change_id for card in cards if card.change_id]
        refs = {card.ref for card in cards if card.ref.startswith(Kind.DRAFT)}
        followers = list(self._followers)

        def query(ctx: Context) -> CardStatus:
            changes = {number: line for number in ids if (line := activity.get(ctx, number))}
            waiting = frozenset(pending.id for pending in self.shell.toolbox.pending())
            return CardStatus(changes, waiting, _still_drafts(ctx, refs))

        def follow(status: CardStatus) -> None:
            for view in followers:
                if view in self._followers:
                    view.follow(status)

        if followers:
            self.shell.read(query, follow, owner=self)

    def _restart(self) -> None:
        self._clear()
        self._unshown = list(self._chat.conversation.entries)
        self._show_earlier()
        self.begun.emit()

    def _clear(self) -> None:
        clear(self._rows)
        self._followers, self._question, self._thinking = [], None, None

    def _show_earlier(self) -> None:
        """Draw the next batch of older entries. Batches make a long chat quick to open."""
        batch, self._unshown = self._unshown[-FIRST_ENTRIES:], self._unshown[:-FIRST_ENTRIES]
        for entry in reversed(batch):
            for view in reversed(self._views(entry)):
                if isinstance(view, QuestionRow) and self.is_empty():
                    self._question = view
                elif isinstance(view, QuestionRow):
                    view.choices.hide()
                self._rows.insertWidget(0, view)
        self._earlier.setVisible(bool(self._unshown))
        self.refresh()

    def _add(self, event: e.Event) -> None:
        if isinstance(event, ReasoningDelta) and self._thinking:
            self._thinking.add(event.text)
            return
        if isinstance(event, e.Asked):
            self._begin_turn()
        if views := self._views(event):
            self._end_thinking()
            for view in views:
                self._rows.addWidget(view)
                self._question = view if isinstance(view, QuestionRow) else None
            announce(self, event.message if isinstance(event, e.Failed) else e.shown(event))
            self.refresh()
        self._show_work()
        if isinstance(event, e.Asked):
            self.begun.emit()

    def _begin_turn(self) -> None:
        if self._latest_only and not self._chat.follows_on:
            self._clear()
        elif self._question:
            self._question.choices.hide()

    def _views(self, event: e.Event) -> list[QWidget]:
        match event:
            case e.Asked(text=text):
                return [request_row(text)]
            case e.ToolFinished():
                card = CardView(self.shell, event.call.name, event.card, event.change_id)
                return [self._followed(card)]
            case e.Declined() | e.LeftPending():
                return self._unapproved(event)
            case e.Question():
                return [QuestionRow(event, self._chat.ask)]
            case e.Said(text=text, note=note):
                return [reply_row(text), *([note_row(note)] if note else [])]
            case e.Failed(message=message):
                return [frame(row(Banner(message, "danger")))]
            case e.TookOver(text=text):
                return [frame(row(Banner(text, "warning")))]
            case e.Stopped():
                return [remark_row("stop-circle", "Stopped")]
        return []

    def _unapproved(self, event: e.Declined | e.LeftPending) -> list[QWidget]:
        pending, views = event.pending, []
        if pending.card:
            card = CardView(self.shell, event.call.name, pending.card, pending.change_id)
            views.append(self._followed(card))
        if isinstance(event, e.LeftPending):
            return [*views, self._followed(PendingView(self.shell, pending))]
        return [*views, remark_row("prohibit", f"Not done: {pending.preview.verb}")]

    def _followed(self, view: CardView | PendingView) -> QWidget:
        self._followers.append(view)
        return view

    def _show_queue(self) -> None:
        clear(self._queue)
        for text in self._chat.queued:
            self._queue.addWidget(queued_row(text, partial(self._chat.unqueue, text)))

    def _show_work(self) -> None:
        if not self._chat.busy:
            self._end_thinking()
            return
        if self._thinking is None:
            self._thinking = ThinkingRow()
            self._rows.addWidget(self._thinking)
        self._thinking.set_doing(self._chat.doing())

    def _end_thinking(self) -> None:
        view, self._thinking = self._thinking, None
        if view and view.reasoning.strip():
            view.finish()
        elif view:
            self._rows.removeWidget(view)
            view.hide()
            view.deleteLater()


class Tail(QObject):
    """Keeps a scroll area at the transcript's end, unless the user has scrolled up to read.

    A last card that is too tall to fit is shown from its top, where its answer is.
    """

    def __init__(self, area: QScrollArea, transcript: Transcript) -> None:
        super().__init__(area)
        self._bar, self._following = area.verticalScrollBar(), True
        self._area, self._transcript = area, transcript
        self._bar.rangeChanged.connect(self._grown)
        # The rows get their places only after the range has changed.
        self._placed = QTimer(self, singleShot=True, interval=0)
        self._placed.timeout.connect(self._keep_headline)
        self._bar.actionTriggered.connect(self._scrolled)
        transcript.begun.connect(self._follow)

    def _follow(self) -> None:
        self._following = True
        self._grown()

    def _scrolled(self) -> None:
        self._following = self._bar.sliderPosition() >= self._bar.maximum()

    def _grown(self) -> None:
        if self._following:
            self._bar.setValue(self._bar.maximum())
            self._placed.start()

    def _keep_headline(self) -> None:
        card, content = self._transcript.last_card(), self._area.widget()
        if self._following and card and content:
            self._bar.setValue(min(self._bar.value(), card.mapTo(content, QPoint(0, -8)).y()))


def _still_drafts(ctx: Context, refs: set[str]) -> frozenset[str]:
    if not refs:
        return frozenset()
    from deskhand_tools.mail import drafts

    return frozenset(ref for ref in refs if drafts.exists(ctx, int(ref[1:])))

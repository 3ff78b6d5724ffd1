"""The microphone button of a request field, its key, and the strip that shows what it does."""

import time

from PySide6.QtCore import QEvent, QObject, Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence, QShortcut
from PySide6.QtWidgets import QTextEdit, QWidget

from deskhand.ui.dictation.session import Attempt, Step
from deskhand.ui.kit import icons
from deskhand.ui.kit.controls import Button, IconButton
from deskhand.ui.kit.icons import Glyph
from deskhand.ui.kit.layout import Margins, column, frame, row
from deskhand.ui.kit.panels import Banner, ProgressBar, Spinner
from deskhand.ui.kit.text import ElidedLabel, announce, set_role, tooltip
from deskhand.ui.shell import Shell

KEY = "Ctrl+D"
HOLD_SECONDS = 0.5  # A shorter press leaves the microphone on until the user pauses.
NOTE_MS = 6000
# X11 repeats a held key as a release and a press, which Qt takes for real ones when it is busy.
BOUNCE_MS = 80
_ENTER = Qt.Key.Key_Return, Qt.Key.Key_Enter
_MODIFIERS = Qt.Key.Key_Control, Qt.Key.Key_Shift, Qt.Key.Key_Alt, Qt.Key.Key_Meta


def key_name() -> str:
    return QKeySequence(KEY).toString(QKeySequence.SequenceFormat.NativeText)


class VoiceInput(QWidget):
    """Puts spoken words in `edit`, and never submits them. `button` is for the owner to place.

    The key works anywhere in `scope`. The microphone closes when that is hidden or left.
    """

    changed = Signal()

    def __init__(self, shell: Shell, edit: QTextEdit, scope: QWidget, margins: Margins) -> None:
        super().__init__()
        self._dictation, self._edit, self._scope = shell.dictation, edit, scope
        self._pressed_at: float | None = None
        self._is_key_down = False
        self._shown: object = None
        self.button = IconButton("microphone", "Dictate")
        self.button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self._glyph, self._spinner = Glyph("microphone-fill", "danger"), Spinner(18)
        self._words, self._bar = ElidedLabel(), ProgressBar("")
        self._bar.setFixedWidth(72)
        cancel = Button("Cancel", self._cancel, "quiet")
        parts = self._glyph, self._spinner, (self._words, 1), self._bar, cancel
        self._strip = frame(row(*parts, spacing=10, margins=(12, 4, 4, 4)), "card")
        self._note, self._problem = Banner(), Banner(role="danger")
        self.setLayout(column(self._strip, self._note, self._problem, margins=margins))
        self._note_timer = QTimer(self, singleShot=True, interval=NOTE_MS)
        self._key_up = QTimer(self, singleShot=True, interval=BOUNCE_MS)
        self._wire()
        self._show()

    @property
    def is_active(self) -> bool:
        return self._attempt() is not None

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        kind, attempt = event.type(), self._attempt()
        if isinstance(event, QKeyEvent):
            return self._take_key(event)
        if watched is self._scope and attempt and attempt.has_microphone:
            # The quick box hides itself once it is left, and that must not lose the words.
            if kind == QEvent.Type.Hide and not attempt.controls.left.is_set():
                self._dictation.cancel()
            elif kind == QEvent.Type.WindowDeactivate:
                attempt.controls.left.set()
        return False

    def _wire(self) -> None:
        self.button.pressed.connect(self._press)
        self.button.released.connect(self._release)
        QShortcut(QKeySequence(KEY), self._scope, autoRepeat=False).activated.connect(self._key)
        for watched in (self._edit, self.button, self._scope):
            watched.installEventFilter(self)
        self._edit.textChanged.connect(self._tell)
        self._key_up.timeout.connect(self._key_released)
        self._note_timer.timeout.connect(self._tell)
        self._dictation.changed.connect(self._show)
        self._dictation.heard.connect(self._heard)
        self._dictation.fetched.connect(self._fetched)
        self._dictation.failed.connect(self._failed)

    def _attempt(self) -> Attempt | None:
        attempt = self._dictation.attempt
        return attempt if attempt and attempt.owner is self else None

    def _take_key(self, event: QKeyEvent) -> bool:
        kind, attempt = event.type(), self._attempt()
        if kind == QEvent.Type.ShortcutOverride:
            # On X11 the field would claim the key, to delete a letter.
            return QKeySequence(event.keyCombination()) == QKeySequence(KEY)
        if self._is_key_down and self._follow_held_key(event):
            return True
        if kind == QEvent.Type.KeyRelease:
            return False
        if attempt and event.key() == Qt.Key.Key_Escape:
            self._cancel()
            return True
        if attempt and event.key() in _ENTER and attempt.step is not Step.FETCHING:
            attempt.controls.finish.set()  # Nothing runs before the user has seen the words.
            return True
        return event.key() in _ENTER and event.isAutoRepeat()  # It may be down since they spoke.

    def _follow_held_key(self, event: QKeyEvent) -> bool:
        """Notice its release, and tell whether this is a repeat, which must not be typed."""
        if event.isAutoRepeat():
            return True
        if event.type() == QEvent.Type.KeyRelease:
            (self._release if event.key() == Qt.Key.Key_Control else self._key_up.start)()
        elif event.key() == Qt.Key.Key_D and self._key_up.isActive():
            self._key_up.stop()
            return True
        elif event.key() not in _MODIFIERS:  # The user types, so its release went elsewhere.
            self._key_released()
        return False

    def _key_released(self) -> None:
        self._is_key_down = False
        self._release()

    def _key(self) -> None:
        self._edit.setFocus()  # So that the key's release comes here.
        self._is_key_down = True
        if self._key_up.isActive():
            self._key_up.stop()
        else:
            self._press()

    def _press(self) -> None:
        if attempt := self._attempt():
            attempt.controls.finish.set()
        else:
            self._pressed_at = time.monotonic()
            self._tell()
            self._dictation.start(self)

    def _release(self) -> None:
        pressed_at, self._pressed_at = self._pressed_at, None
        if pressed_at is not None and (attempt := self._attempt()):
            was_held = time.monotonic() - pressed_at > HOLD_SECONDS
            (attempt.controls.finish if was_held else attempt.controls.hands_free).set()
            self._show()

    def _cancel(self) -> None:
        self._dictation.cancel()
        self._edit.setFocus()

    def _heard(self, owner: QObject, text: str) -> None:
        if owner is not self:
            return
        if not text:
            self._tell("No speech was heard.")
            return
        cursor, typed = self._edit.textCursor(), self._edit.document()
        before = typed.characterAt(cursor.selectionStart() - 1) if cursor.selectionStart() else " "
        after = typed.characterAt(cursor.selectionEnd())
        self._edit.insertPlainText(" " * (not before.isspace()) + text + " " * after.isalnum())
        self._edit.setFocus()
        announce(self._edit, text)

    def _fetched(self, owner: QObject) -> None:
        if owner is self:
            self._tell(f"Dictation is ready. Hold {key_name()} or press the microphone, and speak.")
            self._note_timer.stop()  # The user may be away by now.

    def _failed(self, owner: QObject, problem: str) -> None:
        if owner is self:
            self._tell(problem=problem)

    def _tell(self, note: str = "", problem: str = "") -> None:
        if (note, problem) != (self._note.label.text(), self._problem.label.text()):
            self._note.show_text(note)
            self._problem.show_text(problem)
            (self._note_timer.start if note else self._note_timer.stop)()
            self._show()

    def _show(self) -> None:
        attempt = self._attempt()
        if attempt:
            self._words.setText(_describe(attempt))
            download = attempt.download
            amounts = download.amounts() if download else (round(attempt.level * 100), 100)
            self._bar.set_progress(*amounts)
        has_news = bool(self._note.label.text() or self._problem.label.text())
        state = attempt and attempt.step, has_news
        if state != self._shown:
            self._shown = state
            self._arrange(attempt, has_news)

    def _arrange(self, attempt: Attempt | None, has_news: bool) -> None:
        is_open = bool(attempt and attempt.has_microphone)
        look = ("microphone-fill", "danger") if is_open else ("microphone", "muted")
        self.button.setIcon(icons.icon(*look))
        self.button.setAccessibleName(name := "Finish dictating" if is_open else "Dictate")
        self.button.setToolTip(tooltip(name if is_open else f"Dictate (hold {key_name()})"))
        self.button.setAccessibleDescription(f"Or hold {key_name()}")
        set_role(self.button, "recording" if is_open else "")
        self._glyph.setVisible(is_open)
        self._spinner.setVisible(not is_open)
        self._bar.setVisible(bool(attempt and attempt.step is not Step.TRANSCRIBING))
        self._bar.setAccessibleName("Microphone level" if is_open else "Download")
        self._strip.setVisible(attempt is not None)
        self.setHidden(not (attempt or has_news))
        if attempt and not is_open:  # A screen reader's voice must not end up in the recording.
            announce(self._edit, self._words.text())
        self.changed.emit()


def _describe(attempt: Attempt) -> str:
    if attempt.download:
        return attempt.download.describe()
    if attempt.step is Step.LISTENING:
        how = "Pause or press Enter" if attempt.controls.hands_free.is_set() else "Let go"
        return f"Listening. {how} to finish."
    return "Opening the microphone…" if attempt.has_microphone else "Writing it down…"

"""Playing transcripts through the real assistant and its tools, in a throwaway home."""

import tempfile
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from datetime import timedelta
from enum import Enum, auto
from pathlib import Path

from deskhand.agent import events as e
from deskhand.agent.assistant import Assistant
from deskhand.agent.conversation import Conversation
from deskhand.agent.prefill import read_ahead
from deskhand.evaluation.speed.transcripts import EVENTS, REASONING_TOKENS, START, Turn
from deskhand.inference.models import Models
from deskhand.paths import Paths
from deskhand.settings import SettingsFile
from deskhand_models.bench.replay import ReplayEngine, Step
from deskhand_models.errors import ModelError
from deskhand_models.messages import Message
from deskhand_tools.core.activity import Origin
from deskhand_tools.core.clock import Clock
from deskhand_tools.core.toolbox import Toolbox
from deskhand_tools.core.workspace import Workspace
from deskhand_tools.features import FEATURES
from deskhand_tools.storage.database import Database

PAUSE_SECONDS = 1.0


class Typing(Enum):
    """How the timed request arrives."""

    NONE = auto()  # All at once.
    STEADY = auto()  # Word by word, with Enter as the next key after the last letter.
    PAUSED = auto()  # With `PAUSE_SECONDS` before Enter.


@dataclass(frozen=True)
class Played:
    """A turn's times, in seconds from Enter.

    `steps` ends with the closing one, even if only a plain tool loop needs it. `before` holds the
    steps of the turn before, and `messages` the conversation at its end.
    """

    first_token: float
    card: float | None
    whole: float
    steps: list[Step]
    before: Sequence[Step] = ()
    messages: Sequence[Message] = ()


class Player:
    """Plays timed turns. Every tool stays open, so that each model keeps to the transcript."""

    def __init__(self, paths: Paths, name: str, gpu: bool) -> None:
        self._folder = tempfile.TemporaryDirectory(prefix="deskhand-bench-")
        settings = SettingsFile(Path(self._folder.name, "settings.json"))
        settings.update(use_gpu=gpu)
        self.models = Models(paths, settings, name)
        self.models.engine_kind = ReplayEngine
        self.model = self.models.current()
        self._clock = Clock(START)

    @property
    def engine(self) -> ReplayEngine:
        engine = self.models.engine()
        assert isinstance(engine, ReplayEngine)
        return engine

    def close(self) -> None:
        self.models.unload()
        self._folder.cleanup()

    def play(
        self, turns: Sequence[Turn], thinking: bool = False, typing: Typing = Typing.NONE
    ) -> Played:
        """Play a transcript. The model has nothing to draft from but its earlier turns."""
        self.models.thinking = "careful" if thinking else "quick"
        engine, conversation, before = self.engine, Conversation(), list[Step]()
        engine.drafters.replies.clear()
        with self.toolbox() as toolbox:
            engine.skips = True
            for turn in turns[:-1]:
                before = self.turn(toolbox, conversation, turn).steps
            engine.skips = False
            text = "" if typing is Typing.NONE else turns[-1].request
            read_ahead(toolbox, self.models, conversation, text, threading.Event())
            played = self.turn(toolbox, conversation, turns[-1], typing is Typing.PAUSED)
        messages = [message for turn in conversation.memory.turns for message in turn]
        return replace(played, before=before, messages=messages)

    def turn(
        self, toolbox: Toolbox, conversation: Conversation, turn: Turn, pauses: bool = False
    ) -> Played:
        engine, card = self.engine, None
        engine.steps = []
        engine.script.extend(self._replies(turn))
        started = time.perf_counter()
        if pauses:
            started += PAUSE_SECONDS
            self._pause(toolbox, conversation, turn.request)
            started = min(started, time.perf_counter())
        for event in self._ask(toolbox, conversation, turn.request, threading.Event()):
            if isinstance(event, e.Failed | e.ToolFailed):
                raise ModelError(f"The benchmark's request failed: {event.message}")
            if isinstance(event, e.ToolFinished) and card is None:
                card = time.perf_counter() - started
        whole = time.perf_counter() - started
        if len(engine.script) > 1 or len(engine.steps) > len(turn.calls) + 1:
            raise ModelError("The model did not keep to the benchmark's transcript.")
        if engine.script:  # A request that its calls cover has no closing step.
            last, (*_, call, result, _) = engine.steps[-1].request, conversation.memory.turns[-1]
            closing = replace(last, messages=(*last.messages, call, result))
            engine.steps.append(engine.step(closing, engine.script.pop()))
        choices = (at - started for step in engine.steps for at in step.choices if at > started)
        return Played(next(choices, whole), card, whole, engine.steps)

    def time_to_stop(self, text: str, after: float) -> float | None:
        """Seconds from Stop, pressed `after` seconds into a request. None if it had ended."""
        stop, pressed = threading.Event(), []

        def press() -> None:
            pressed.append(time.perf_counter())
            stop.set()

        with self.toolbox() as toolbox:
            timer = threading.Timer(after, press)
            timer.start()
            *_, last = self._ask(toolbox, Conversation(), text, stop)
            ended = time.perf_counter()
            timer.cancel()
        return ended - pressed[0] if isinstance(last, e.Stopped) else None

    @contextmanager
    def toolbox(self) -> Iterator[Toolbox]:
        """A fresh calendar, at a time of its own, so that no cache has seen the request."""
        self._next_minute()
        with (
            tempfile.TemporaryDirectory(dir=self._folder.name) as home,
            closing(Database(Path(home, "deskhand.db"))) as database,
        ):
            toolbox = Toolbox(Workspace(database, FEATURES, self._clock))
            for event in EVENTS:
                toolbox.call("create_event", event, Origin("benchmark"))
            yield toolbox

    def _replies(self, turn: Turn) -> list[Message]:
        if not self.models.thinks(self.model):
            return turn.replies()
        return [
            replace(reply, reasoning=self.engine.shortened(reasoning, REASONING_TOKENS))
            for reply, reasoning in zip(turn.replies(), turn.reasoning(), strict=True)
        ]

    def _pause(self, toolbox: Toolbox, conversation: Conversation, text: str) -> None:
        enter = threading.Event()
        timer = threading.Timer(PAUSE_SECONDS, enter.set)
        timer.start()
        self._assistant(toolbox).think_ahead(conversation, text, enter)
        timer.cancel()

    def _assistant(self, toolbox: Toolbox) -> Assistant:
        return Assistant(toolbox, self.models, narrows=False)

    def _ask(
        self, toolbox: Toolbox, conversation: Conversation, text: str, stop: threading.Event
    ) -> Iterator[e.Event]:
        return e.driven(self._assistant(toolbox).ask(conversation, text, stop), lambda _: None)

    def _next_minute(self) -> None:
        assert self._clock.frozen
        minutes = (self._clock.frozen - START) // timedelta(minutes=1) + 1
        self._clock.frozen = START + timedelta(minutes=minutes % 360)

"""Playing transcripts through the real assistant and its tools, in a throwaway home."""

import tempfile
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from datetime import timedelta
from pathlib import Path

from deskhand.agent import events as e
from deskhand.agent.assistant import Assistant
from deskhand.agent.conversation import Conversation
from deskhand.agent.prefill import read_ahead
from deskhand.evaluation.speed.transcripts import EVENTS, REASONING_TOKENS, START, THOUGHT, Turn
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

# Earlier turns only set the scene, and the template drops their reasoning.
BRIEF_THOUGHT = "One call will do."


@dataclass(frozen=True)
class Played:
    """A turn's times, in seconds from Enter.

    `before` holds the steps of the turn before, and `messages` the conversation at its end.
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

    def play(self, turns: Sequence[Turn], thinking: bool = False, typed: bool = False) -> Played:
        """Play a transcript. Unless `typed`, none of its last request is read before Enter."""
        self.models.thinking = "careful" if thinking else "quick"
        conversation, before = Conversation(), list[Step]()
        with self.toolbox() as toolbox:
            for turn in turns[:-1]:
                before = self.turn(toolbox, conversation, turn, BRIEF_THOUGHT).steps
            text = turns[-1].request if typed else ""
            if typed or before:
                read_ahead(toolbox, self.models, conversation, text, threading.Event())
            if not typed:
                self._next_minute()  # The time that was read ahead is then out of date.
            thought = self.engine.shortened(THOUGHT, REASONING_TOKENS)
            played = self.turn(toolbox, conversation, turns[-1], thought)
        messages = [message for turn in conversation.memory.turns for message in turn]
        return replace(played, before=before, messages=messages)

    def turn(
        self, toolbox: Toolbox, conversation: Conversation, turn: Turn, thought: str
    ) -> Played:
        engine, card = self.engine, None
        engine.steps = []
        engine.script.extend(turn.replies(thought))
        started = time.perf_counter()
        for event in self._ask(toolbox, conversation, turn.request, threading.Event()):
            if isinstance(event, e.Failed | e.ToolFailed):
                raise ModelError(f"The benchmark's request failed: {event.message}")
            if isinstance(event, e.ToolFinished) and card is None:
                card = time.perf_counter() - started
        whole = time.perf_counter() - started
        engine.script.clear()  # A request that its calls cover has no closing step.
        if len(engine.steps) - len(turn.calls) not in (0, 1):
            raise ModelError("The model did not keep to the benchmark's transcript.")
        first = next((step.choices[0] - started for step in engine.steps if step.choices), whole)
        return Played(first, card, whole, engine.steps)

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

    def _ask(
        self, toolbox: Toolbox, conversation: Conversation, text: str, stop: threading.Event
    ) -> Iterator[e.Event]:
        turn = Assistant(toolbox, self.models, narrows=False).ask(conversation, text, stop)
        return e.driven(turn, lambda _: None)

    def _next_minute(self) -> None:
        assert self._clock.frozen
        minutes = (self._clock.frozen - START) // timedelta(minutes=1) + 1
        self._clock.frozen = START + timedelta(minutes=minutes % 360)

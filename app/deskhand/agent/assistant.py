"""The assistant, as the window, the quick box and the command line see it."""

from collections.abc import Generator, Iterator
from enum import StrEnum
from threading import Event

from deskhand.agent import events as e
from deskhand.agent import examples, prompt
from deskhand.agent.checks import exchange, guard, screening
from deskhand.agent.conversation import Conversation, Memory, Part
from deskhand.agent.executor import Executor
from deskhand.agent.guide import Guide, OpenGuide
from deskhand.agent.loop import Loop
from deskhand.inference.models import Models
from deskhand_models.catalog import Model
from deskhand_models.engine import Engine
from deskhand_models.errors import ModelError, ServerError, ServerUnavailableError, StoppedError
from deskhand_models.messages import Constraint, Preparing
from deskhand_tools.core.toolbox import Toolbox
from deskhand_tools.errors import ExpectedError

HALF_DONE = "The steps shown stand, and were not repeated. Ask again for whatever is left."


class Help(StrEnum):
    """How much help the model gets. Less than all of it is for scoring models."""

    NONE = "none"  # Free decoding, and its values as they come.
    SHARED = "shared"  # The grammar and the checks that serve every model.
    FULL = "full"  # Also what the model's profile asks for.


class Assistant:
    """Runs one turn at a time."""

    def __init__(self, toolbox: Toolbox, models: Models, help: Help = Help.FULL) -> None:
        self._toolbox = toolbox
        self._models = models
        self._help = help

    def warm_up(self, stop: Event) -> Iterator[e.Loading | Preparing]:
        """Do ahead of time what the first request would wait for. A server is sent nothing."""
        if self._models.remote.is_set():
            return
        yield from self._loading()
        engine = self._models.engine()
        yield from engine.prepare(
            self._guide(engine, self._models.current(), Conversation()).prefix, stop
        )

    def ask(self, conversation: Conversation, text: str, stop: Event) -> e.Turn:
        """Carry out a request, and add what the user is shown to the conversation."""
        turn = self._guarded(conversation, text, stop)
        answer: e.Answer = None
        while True:
            try:
                event = turn.send(answer)
            except StopIteration:
                return
            if isinstance(event, e.Entry):
                conversation.entries.append(event)
            answer = yield event

    def _guarded(self, conversation: Conversation, text: str, stop: Event) -> e.Turn:
        try:
            yield e.Asked(text := screening.checked(text))
            if not exchange.awaits_answer(conversation.entries) and not screening.is_english(text):
                yield e.Said(screening.ENGLISH_ONLY)
                return
            if self._models.remote.is_set():
                yield from self._through_server(conversation, text, stop)
            else:
                yield from self._locally(conversation, text, stop)
        except StoppedError:
            yield e.Stopped()
        except (ExpectedError, ModelError) as error:
            yield e.Failed(str(error), error.command_hint)

    def _locally(self, conversation: Conversation, text: str, stop: Event) -> e.Turn:
        yield from self._loading()
        engine, model = self._models.engine(), self._models.current()
        yield from self._loop(engine, model, conversation, stop).run(text)

    def _through_server(self, conversation: Conversation, text: str, stop: Event) -> e.Turn:
        stand_in = self._models.stand_in()
        trouble = self._models.remote.resting() if stand_in else ""
        if not (trouble := trouble or (yield from self._try_server(conversation, text, stop))):
            return
        if stand_in is None:
            raise ModelError(f"{trouble} No model on this computer can take over.")
        yield e.TookOver(f"{trouble} {stand_in.title} on this computer takes over.")
        yield from self._locally(conversation, text, stop)

    def _try_server(
        self, conversation: Conversation, text: str, stop: Event
    ) -> Generator[e.Event, e.Answer, str]:
        """Returns why the server is away, if the turn can start afresh without it."""
        remote, seen = self._models.remote, len(conversation.entries)
        before = Memory(list(conversation.memory.turns), conversation.memory.question)
        try:
            engine = remote.open(stop)
            yield from self._loop(engine, engine.model, conversation, stop).run(text)
        except ServerError as error:
            remote.failed(error)
            if conversation.entries[seen:]:
                # Another model could word the same change differently, and so make it twice.
                raise ModelError(f"{error} {HALF_DONE}") from error
            conversation.memory = before
            if not isinstance(error, ServerUnavailableError):
                raise
            return str(error)
        return ""

    def _loading(self) -> Iterator[e.Loading]:
        if not self._models.is_loaded():
            yield e.Loading(self._models.current().title)

    def _loop(self, engine: Engine, model: Model, conversation: Conversation, stop: Event) -> Loop:
        guide = self._guide(engine, model, conversation)

        def wanted(part: Part) -> list[str]:
            known = guide.allowance(part)
            return (
                guard.ask_wanted(engine, guide.prefix, conversation, stop)
                if known is None
                else known
            )

        with self._toolbox.workspace.reading() as ctx:
            setting = ctx.setting
        checks = self._help is not Help.NONE
        return Loop(
            engine, guide, Executor(self._toolbox, conversation, setting, stop, wanted, checks)
        )

    def _guide(self, engine: Engine, model: Model, conversation: Conversation) -> Guide:
        tools = self._toolbox.offered()
        if self._help is Help.FULL and model.profile.narrowing:
            from deskhand.agent.coaching.coach import Coach
            from deskhand.agent.coaching.intents import Intents

            intents = self._models.classifier(
                lambda embedder, cache: Intents(examples.load(), embedder.embed, cache)
            )
            return Coach(tools, model.profile, intents, conversation, self._toolbox.workspace)
        thinking = self._models.thinks(model)
        constraint = None if self._help is Help.NONE else Constraint()
        return OpenGuide(engine, conversation, prompt.prefix(tools, thinking), thinking, constraint)

"""The assistant, as the window, the quick box and the command line see it."""

from collections.abc import Iterator
from enum import StrEnum
from threading import Event

from deskhand.agent import events as e
from deskhand.agent import exchange, guard, prompt, screening
from deskhand.agent.conversation import Conversation, Part
from deskhand.agent.guide import Guide, OpenGuide
from deskhand.agent.loop import Loop
from deskhand.agent.models import Models
from deskhand.agent.runner import Runner
from deskhand_models.errors import ModelError, StoppedError
from deskhand_models.messages import Constraint, Preparing
from deskhand_tools.errors import StorageError, ToolError
from deskhand_tools.toolbox import Toolbox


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
        """Do ahead of time what the first request would wait for."""
        yield from self._loading()
        engine = self._models.engine()
        yield from engine.prepare(self._guide(Conversation()).prefix, stop)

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
            yield from self._loading()
            yield from self._loop(conversation, stop).run(text)
        except StoppedError:
            yield e.Stopped()
        except (ModelError, StorageError, ToolError) as error:
            yield e.Failed(str(error))

    def _loading(self) -> Iterator[e.Loading]:
        if not self._models.is_loaded():
            yield e.Loading(self._models.current().title)

    def _loop(self, conversation: Conversation, stop: Event) -> Loop:
        engine, guide = self._models.engine(), self._guide(conversation)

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
            engine, guide, Runner(self._toolbox, conversation, setting, stop, wanted, checks)
        )

    def _guide(self, conversation: Conversation) -> Guide:
        tools, model = self._toolbox.offered(), self._models.current()
        if self._help is Help.FULL and model.profile.narrowing:
            from deskhand.agent.coaching.coach import Coach

            return Coach(
                tools, model.profile, self._models.intents(), conversation, self._toolbox.workspace
            )
        thinking = model.thinking and self._models.thinks()
        constraint = None if self._help is Help.NONE else Constraint()
        return OpenGuide(
            self._models.engine(), conversation, prompt.prefix(tools), thinking, constraint
        )

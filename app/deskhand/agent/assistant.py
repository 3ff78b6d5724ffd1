"""The assistant, as the window, the quick box and the command line see it."""

from collections.abc import Generator, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from enum import StrEnum
from threading import Event
from typing import TYPE_CHECKING

from deskhand.agent import events as e
from deskhand.agent import prompt
from deskhand.agent.checks import screening, untrusted
from deskhand.agent.checks.untrusted import Guard
from deskhand.agent.checks.verdicts import Judge
from deskhand.agent.context import examples, offers, relations
from deskhand.agent.context.intents import Intents
from deskhand.agent.context.narrowing import Narrowing
from deskhand.agent.context.relations import Relation
from deskhand.agent.context.situation import Situation
from deskhand.agent.conversation import Conversation, Memory
from deskhand.agent.executor import Executor
from deskhand.agent.guide import Guide
from deskhand.agent.loop import Loop
from deskhand.inference.models import Models
from deskhand_models.catalog import Model, Profile
from deskhand_models.engine import Engine, ReadsAhead
from deskhand_models.errors import ModelError, ServerError, ServerUnavailableError, StoppedError
from deskhand_models.messages import Preparing
from deskhand_tools.core.tool import Tool
from deskhand_tools.core.toolbox import Toolbox
from deskhand_tools.errors import ExpectedError

if TYPE_CHECKING:
    from deskhand.agent.context.classifier import Classifier, WordIndex

OPEN_MARGIN = 0.25  # Where every tool is open, the classifier still says which changes are wanted.
PAUSE_SECONDS = 0.3  # Longer than the usual gap between two keys.
HALF_DONE = "The steps shown stand, and were not repeated. Ask again for whatever is left."


class Help(StrEnum):
    """How much help the model gets. Less than all of it is for scoring models."""

    NONE = "none"  # Free decoding, and its values as they come.
    SHARED = "shared"  # The grammar, the rows, the times and the checks.
    FULL = "full"  # Also the examples and the narrowing that the model's profile asks for.


class Assistant:
    """Runs one turn at a time. Unless it `narrows`, every tool is open whatever the profile."""

    def __init__(
        self, toolbox: Toolbox, models: Models, help: Help = Help.FULL, narrows: bool = True
    ) -> None:
        self._toolbox = toolbox
        self._models = models
        self._help = help
        self._narrows = narrows

    def warm_up(self, stop: Event) -> Iterator[e.Loading | Preparing]:
        """Do ahead of time what the first request would wait for. A server is sent nothing."""
        if self._models.remote.is_set():
            return
        yield from self._loading()
        engine = self._models.engine()
        tools, model = self._toolbox.offered(), self._models.current()
        yield from engine.prepare(prompt.prefix_for(tools, model, self._models.thinks(model)), stop)
        self._classifier(tools)

    def think_ahead(self, conversation: Conversation, typed: str, stop: Event) -> None:
        """Have a loaded local model begin its reply, unless `stop` tells that the typing goes on.

        No tool is run, and the conversation stays as it is. Trouble is left for `ask` to report.
        """
        with self._models.held(), suppress(ExpectedError, ModelError):
            engine, text = self._models.loaded(), screening.checked(typed)
            if not (engine and isinstance(engine, ReadsAhead)) or stop.wait(PAUSE_SECONDS):
                return
            memory = replace(conversation.memory, turns=list(map(list, conversation.memory.turns)))
            trial = Conversation(entries=[*conversation.entries, e.Asked(text)], memory=memory)
            loop = self._loop(engine, self._models.current(), trial, stop)
            if request := loop.first_request(text):
                engine.think_ahead(request, stop)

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
        tools, profile = self._toolbox.offered(), self._profile(model)
        prefix = prompt.prefix_for(tools, model, self._models.thinks(model))
        external = self._toolbox.external()
        has_examples = profile is not None and profile.examples > 0
        classifier = self._classifier(tools) if has_examples else None
        index = classifier or (_word_index(tools) if has_examples else None)
        with self._toolbox.workspace.reading(conversation.recent()) as ctx:
            situation = Situation.of(ctx, conversation, relations.of(conversation, classifier))
            narrowing = _narrowing(classifier, tools, situation, model.profile, conversation)
            offer = offers.of(external, situation, narrowing.intents if narrowing else None)
            narrowing = narrowing and Narrowing(offer.left_over(narrowing.intents))
            narrows = narrowing if profile and profile.margin is not None else None
            guide = Guide(engine, conversation, situation, tools, prefix, profile, narrows, offer)
            guide.write_notes(ctx, index)

        def ask_wanted() -> list[Tool]:
            names = untrusted.ask_wanted(engine, prefix, situation, stop)
            return list(filter(None, map(self._toolbox.find, names)))

        unsure = narrows.unsure() if narrows else ()
        guard = Guard(narrowing.wanted() if narrowing else None, ask_wanted, unsure)
        judge = Judge(guard, offer, conversation.entries) if profile else None
        rows = [*guide.rows, *offer.read(external, conversation.entries)]
        return Loop(guide, Executor(self._toolbox, conversation, situation, rows, judge, stop))

    def _profile(self, model: Model) -> Profile | None:
        if self._help is Help.SHARED:
            return replace(model.profile, examples=0, margin=None)
        profile = model.profile if self._narrows else replace(model.profile, margin=None)
        return profile if self._help is Help.FULL else None

    def _classifier(self, tools: Sequence[Tool]) -> "Classifier | None":
        from deskhand.agent.context.classifier import Classifier

        if not self._models.has_embedder():
            return None
        usual = self._models.classifier(
            lambda embedder, cache: Classifier(examples.load(), embedder.embed, cache)
        )
        return usual.for_tools(tools)


def _narrowing(
    classifier: "Classifier | None",
    tools: Sequence[Tool],
    situation: Situation,
    profile: Profile,
    conversation: Conversation,
) -> Narrowing | None:
    """None without a classifier, and for a request in a language that it has not learnt."""
    if classifier is None or situation.wording.is_foreign_throughout:
        return None
    question, offered = conversation.memory.question, {tool.name: tool for tool in tools}
    margin = OPEN_MARGIN if profile.margin is None else profile.margin
    waiting = question.call.name if question and situation.relation is Relation.ANSWERS else ""
    return Narrowing(Intents(classifier, offered, situation, margin, waiting))


def _word_index(tools: Sequence[Tool]) -> "WordIndex":
    from deskhand.agent.context.classifier import word_index

    return word_index(examples.extended(examples.load(), examples.optional(tools)))

"""One turn: ask the model, run its calls, feed the results back, until the job is done."""

from collections.abc import Generator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from deskhand.agent import clarification, problems, prompt
from deskhand.agent import events as e
from deskhand.agent.checks import coverage, replies
from deskhand.agent.checks.evidence import UnverifiedError
from deskhand.agent.context.narrowing import Choice
from deskhand.agent.context.relations import Relation
from deskhand.agent.context.wording import is_within
from deskhand.agent.conversation import OpenQuestion
from deskhand.agent.executor import DeclinedError, Executor
from deskhand.agent.guide import Guide
from deskhand.agent.steps import Rest, Step
from deskhand_models.errors import ContextFullError
from deskhand_models.messages import Call, Message, Reply, Request, TextDelta
from deskhand_tools.errors import QuestionError

MAX_STEPS = 8
MAX_FAILURES = 3
UNFINISHED = "I stopped before finishing. Ask again for whatever is left."
WITHDRAWN = "All right, I have left it."
NOT_RUN = "Not run."
CUT_OFF = "I was stopped here. I will not go on with this unless I am asked again."
LOOK_UP = "Note from Deskhand: the rows only give ids. Look it up, so that the user sees it."

Steps = Generator[e.Event, e.Answer, bool]


@dataclass
class Loop:
    """The generators here that return a boolean tell whether the turn goes on."""

    guide: Guide
    executor: Executor
    messages: list[Message] = field(default_factory=list)
    _is_reminded: bool = False

    def run(self, text: str) -> e.Turn:
        """However the turn ends, the history is closed, so that the next does not take it up."""
        try:
            yield from self._turn(text)
        except BaseException:
            self._close(CUT_OFF)
            raise
        self._close("")

    def first_request(self, text: str) -> Request | None:
        """What `run` would ask the model first. None if it might act without the model."""
        memory = self.executor.conversation.memory
        choice = self.guide.choice([], None)
        is_aside = memory.question or self.guide.situation.relation is Relation.WITHDRAWS
        if is_aside or not (choice.tools or choice.may_speak):
            return None
        memory.turns.append([Message("user", text)])
        return self.guide.request(choice, [])

    def _close(self, text: str) -> None:
        if self.messages and self.messages[-1].role != "assistant":
            self.messages.append(Message("assistant", text))

    def _turn(self, text: str) -> e.Turn:
        memory, steps = self.executor.conversation.memory, self.executor.steps
        question, memory.question = memory.question, None
        memory.turns.append(self.messages)
        self.messages.append(Message("user", text))
        is_withdrawn = self.guide.situation.relation is Relation.WITHDRAWS
        if is_withdrawn or (question and clarification.WITHDRAWN.fullmatch(text)):
            yield self._say(e.Said(WITHDRAWN))
            return
        if answered := question and self._answered(question, text):
            self.messages.append(Message("assistant", calls=(answered,)))
            if not (yield from self._run_calls([answered], trusted=True)):
                return
        for _ in range(MAX_STEPS):
            rest = self._rest()
            choice = self.guide.choice(steps, rest)
            reply = yield from self._next_reply(choice, rest)
            calls = [it for at, it in enumerate(reply.calls) if it not in reply.calls[:at]]
            calls = [call for call in calls if not self.executor.is_repeat(call)]
            if not calls and self._answers_from_rows(reply):
                self.messages += [reply, Message("user", f"{LOOK_UP}\n{text}")]
                continue
            if not calls or sum(bool(step.error) for step in steps) >= MAX_FAILURES:
                yield from self._conclude(reply.text, rest)
                return
            self.messages.append(replace(reply, text="", calls=tuple(calls)))
            if not (yield from self._run_calls(calls)):
                return
        yield self._say(e.Said(UNFINISHED))

    def _answered(self, question: OpenQuestion, text: str) -> Call | None:
        tool = self.executor.toolbox.tool(question.call.name)
        return clarification.plain_answer(
            question, tool, text, self.guide.situation.wording.setting
        )

    def _rest(self) -> Rest | None:
        steps = self.executor.steps
        return coverage.rest(self.guide.situation, steps) if steps else None

    def _answers_from_rows(self, reply: Message) -> bool:
        """Only a look-up gives the user a card that backs the answer."""
        is_first = len(self.messages) == 1 and not reply.text.rstrip().endswith("?")
        quotes = any(is_within(row.title, reply.text) for row in self.guide.situation.named)
        return is_first and bool(reply.text and self.guide.rows) and quotes

    def _next_reply(
        self, choice: Choice, rest: Rest | None
    ) -> Generator[e.Event, e.Answer, Message]:
        """A server tells that a prompt is too long only when sent it. The guide then cuts more."""
        if not (choice.tools or choice.may_speak):
            return Message("assistant")
        self._remind(choice, rest)
        request = self.guide.request(choice, self.executor.steps)
        while True:
            try:
                return (yield from self._generate(request))
            except ContextFullError:
                refused = request
                with suppress(ContextFullError):  # The engine's own words say more.
                    request = self.guide.request(choice, self.executor.steps)
                if request == refused:
                    raise

    def _remind(self, choice: Choice, rest: Rest | None) -> None:
        """Tell the model which part comes next, or once, what of the request is in no call."""
        last, note = self.messages[-1], self.guide.part(choice) if rest is not None else ""
        has_changed = any(not (step.error or step.only_reads) for step in self.executor.steps)
        if (
            rest
            and rest.unused
            and has_changed
            and self.executor.judge
            and not (note or self._is_reminded)
        ):
            note = f"No call has used these words of the request yet: {_quoted(rest.unused)}."
            self._is_reminded = True
        if note:
            self.messages[-1] = replace(last, text=f"{last.text}\n{note}")

    def _generate(self, request: Request) -> Generator[e.Event, e.Answer, Message]:
        for output in self.guide.engine.generate(request, self.executor.stop):
            if isinstance(output, Reply):
                return output.message
            if not isinstance(output, TextDelta):
                yield output
        raise AssertionError("An engine ends each step with a reply")

    def _run_calls(self, calls: Sequence[Call], trusted: bool = False) -> Steps:
        """Every call gets a result in the history, even if the turn is cut off."""
        first, steps = len(self.messages), self.executor.steps
        batch = len(steps)
        self.messages += [Message("tool", NOT_RUN)] * len(calls)
        for place, call in enumerate(calls, first):
            step = yield from self.executor.run(call, batch, trusted)
            self.messages[place] = Message("tool", _outcome(step))
            if isinstance(step.error, DeclinedError):
                # What was declined may have been the remedy, so the trouble still stands.
                if failed := problems.standing(steps[:-1]):
                    yield self._say(e.Said(problems.for_user(failed)))
                return False
            if isinstance(step.error, QuestionError):
                yield self._ask(step.call, step.error)
                return False
        return True

    def _ask(self, call: Call, question: QuestionError) -> e.Event:
        memory = self.executor.conversation.memory
        memory.question = OpenQuestion(call, question.about, question.choices)
        return self._say(e.Question(str(question), tuple(label for label, _ in question.choices)))

    def _conclude(self, reply: str, rest: Rest | None) -> e.Turn:
        """A failure that no later call made good is shown in our words, whatever the model says."""
        steps, situation = self.executor.steps, self.guide.situation
        failed = problems.standing(steps)
        said = replies.final(situation.wording.text, reply, steps, bool(situation.named))
        if failed and isinstance(failed.error, UnverifiedError) and failed.error.question:
            yield self._ask(failed.call, failed.error.question)
            return
        if failed:
            yield self._say(e.Said(problems.for_user(failed)))
        if said and not (failed and isinstance(said, e.Said)):
            yield self._say(said)
        has_changed = any(not (step.error or step.only_reads) for step in steps)
        if rest and rest.unused and has_changed and not (failed or isinstance(said, e.Question)):
            yield self._say(e.Said(f"I did nothing with {_quoted(rest.unused)}."))

    def _say(self, event: e.Said | e.Question) -> e.Event:
        if self.messages[-1].role == "assistant":
            self.messages[-1] = Message("assistant", f"{self.messages[-1].text}\n{event.text}")
        else:
            self.messages.append(Message("assistant", event.text))
        return event


def _quoted(phrases: Sequence[str]) -> str:
    return ", ".join(f"“{phrase}”" for phrase in phrases)


def _outcome(step: Step) -> str:
    if isinstance(step.error, QuestionError):
        return f"Not done yet. The user is being asked: {step.error}"
    if step.error:
        return f"Error: {step.error.for_model()}"
    assert step.card
    return prompt.result(step.card)

"""One turn: ask the model, run its calls, feed the results back, until the job is done."""

from collections.abc import Generator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from deskhand.agent import clarification, problems, prompt
from deskhand.agent import events as e
from deskhand.agent.checks import replies
from deskhand.agent.conversation import OpenQuestion, Part
from deskhand.agent.executor import DeclinedError, Executor
from deskhand.agent.guide import Guide, Step
from deskhand_models.engine import Engine
from deskhand_models.errors import ContextFullError
from deskhand_models.messages import Call, Message, Reply, Request, TextDelta
from deskhand_tools.errors import QuestionError

MAX_STEPS = 8
MAX_FAILURES = 3
UNFINISHED = "I stopped before finishing. Ask again for whatever is left."
WITHDRAWN = "All right, I have left it."
NOT_RUN = "Not run."
CUT_OFF = "I was stopped here. I will not go on with this unless I am asked again."

Steps = Generator[e.Event, e.Answer, bool]


@dataclass
class Loop:
    """The generators here return whether the turn goes on."""

    engine: Engine
    guide: Guide
    executor: Executor
    messages: list[Message] = field(default_factory=list)

    def run(self, text: str) -> e.Turn:
        """However the turn ends, the history is closed, so that the next does not take it up."""
        try:
            yield from self._turn(text)
        except BaseException:
            self._close(CUT_OFF)
            raise
        self._close("")

    def _close(self, text: str) -> None:
        if self.messages and self.messages[-1].role != "assistant":
            self.messages.append(Message("assistant", text))

    def _turn(self, text: str) -> e.Turn:
        memory = self.executor.conversation.memory
        question, memory.question = memory.question, None
        memory.turns.append(self.messages)
        self.messages.append(prompt.request(text, self.executor.setting.now))
        if question and clarification.WITHDRAWN.fullmatch(text):
            yield self._say(e.Said(WITHDRAWN))
            return
        first = self._answered(question, text) if question else None
        parts = [Part(text), *question.rest] if question and first else self.guide.parts(text)
        for index, part in enumerate(parts):
            self.executor.begin(part)
            if not (yield from self._work_on(part, None if index else first)):
                break
        if memory.question:
            memory.question = replace(memory.question, rest=tuple(parts[index + 1 :]))

    def _answered(self, question: OpenQuestion, text: str) -> Call | None:
        tool = self.executor.toolbox.tool(question.call.name)
        if call := clarification.plain_answer(question, tool, text, self.executor.setting):
            return call
        if question.about not in tool.parameters or self.guide.is_new_request(text, tool.name):
            return None
        return clarification.filled(question, text)

    def _work_on(self, part: Part, answered: Call | None) -> Steps:
        steps: list[Step] = []
        if answered:
            self.messages.append(Message("assistant", calls=(answered,)))
            if not (yield from self._run_calls([answered], steps, trusted=True)):
                return False
        for _ in range(MAX_STEPS):
            reply = yield from self._next_reply(part, steps)
            calls = [call for call in reply.calls if not self.executor.is_repeat(call)]
            if not calls or sum(bool(step.error) for step in steps) >= MAX_FAILURES:
                return (yield from self._conclude(part, reply.text, steps))
            self.messages.append(replace(reply, text="", calls=tuple(calls)))
            if not (yield from self._run_calls(calls, steps)):
                return False
        yield self._say(e.Said(UNFINISHED))
        return False

    def _next_reply(self, part: Part, steps: list[Step]) -> Generator[e.Event, e.Answer, Message]:
        """A server tells that a prompt is too long only when sent it. The guide then cuts more."""
        request = self.guide.next_request(part, steps)
        while request:
            try:
                return (yield from self._generate(request))
            except ContextFullError:
                refused = request
                with suppress(ContextFullError):  # The engine's own words say more.
                    request = self.guide.next_request(part, steps)
                if request == refused:
                    raise
        return Message("assistant")

    def _generate(self, request: Request) -> Generator[e.Event, e.Answer, Message]:
        for output in self.engine.generate(request, self.executor.stop):
            if isinstance(output, Reply):
                return output.message
            if not isinstance(output, TextDelta):
                yield output
        raise AssertionError("An engine ends each step with a reply")

    def _run_calls(self, calls: Sequence[Call], steps: list[Step], trusted: bool = False) -> Steps:
        """Every call gets a result in the history, even if the turn is cut off."""
        first = len(self.messages)
        batch = len(steps)
        self.messages += [Message("tool", NOT_RUN)] * len(calls)
        for place, call in enumerate(calls, first):
            step = yield from self.executor.run(call, trusted)
            steps.append(replace(step, batch=batch))
            self.messages[place] = Message("tool", _outcome(step))
            if isinstance(step.error, DeclinedError):
                # What was declined may have been the remedy, so the trouble still stands.
                for problem in problems.standing(steps[:-1]):
                    yield self._say(e.Said(problem))
                return False
            if isinstance(step.error, QuestionError):
                yield self._ask(step.call, step.error)
                return False
        return True

    def _ask(self, call: Call, question: QuestionError) -> e.Event:
        memory = self.executor.conversation.memory
        memory.question = OpenQuestion(call, question.about, question.choices)
        return self._say(e.Question(str(question), tuple(label for label, _ in question.choices)))

    def _conclude(self, part: Part, reply: str, steps: list[Step]) -> Steps:
        """A failure that no later call made good is shown in our words, whatever the model says."""
        standing = problems.standing(steps)
        for problem in standing:
            yield self._say(e.Said(problem))
        said = replies.final(part.text, reply, steps, self.executor.conversation.items())
        if said and not (standing and isinstance(said, e.Said)):
            yield self._say(said)
        return not standing and not isinstance(said, e.Question)

    def _say(self, event: e.Said | e.Question) -> e.Event:
        if self.messages[-1].role == "assistant":
            self.messages[-1] = Message("assistant", f"{self.messages[-1].text}\n{event.text}")
        else:
            self.messages.append(Message("assistant", event.text))
        return event


def _outcome(step: Step) -> str:
    if isinstance(step.error, QuestionError):
        return f"Not done yet. The user is being asked: {step.error}"
    if step.error:
        return f"Error: {step.error.for_model()}"
    assert step.card
    return prompt.result(step.card)

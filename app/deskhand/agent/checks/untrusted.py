"""Other people's text is data: only the user's own words can justify a change."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from threading import Event
from typing import Any

from deskhand.agent.checks.evidence import Review
from deskhand.agent.context import vocabulary
from deskhand.agent.context.situation import Situation
from deskhand.agent.context.times import stated
from deskhand.agent.context.wording import has, is_within
from deskhand_models.engine import Engine
from deskhand_models.messages import Constraint, Message, Prefix, Reply, Request
from deskhand_tools.core.result import Item, Kind
from deskhand_tools.core.tool import Effect, Role, Tool, Verb

QUESTION = (
    "{earlier}Request: {request}\n\nList the calls that this request needs from start to finish,"
    " one for each thing to do. Leave out the parameters."
)
UNSURE = "I am not sure that this is what you meant."
NO_PARAMETERS: dict[str, Any] = {"type": "object", "properties": {}, "required": []}
LABELS = {Role.PROSE: "wording", Role.PERSON: "name"}


@dataclass
class Guard:
    """Watches one turn.

    Attributes:
        likely: The tools that the classifier finds in the user's words. None without one.
        ask_wanted: Has the model list them, without reading any result.
        unsure: The tools that a narrowed model may have been pushed to.
    """

    likely: Sequence[Tool] | None
    ask_wanted: Callable[[], list[Tool]]
    unsure: Sequence[Tool] = ()
    _asked: list[Tool] | None = None
    _made: Counter[str] = field(default_factory=Counter)

    def reasons(self, review: Review) -> list[str]:
        """Why the call must wait for approval. None if the user's words account for it."""
        tool, read = review.tool, untrusted(review)
        if (tool.effect is Effect.READ and not (read and _leaks(review))) or _mends_own(review):
            return []
        # The classifier costs nothing, so what overwrites or deletes is always put to it.
        is_grave = self.likely is not None and tool.verb in (Verb.UPDATE, Verb.DELETE)
        if (read or is_grave) and not self._is_wanted(tool):
            source = f" It may come from {_named(read[0])}." if read else ""
            return [f"You did not ask for this.{source}"]
        is_cued = any(name in review.values for name in review.named(None))
        if tool in self.unsure and tool.effect is Effect.LOCAL and not is_cued:
            return [UNSURE]
        if not read:
            return []
        if tool.verb is Verb.CREATE and self._made[_kind(tool)] and not _is_users_own(review):
            return [f"This is one more than you named. It may come from {_named(read[0])}."]
        return [] if _is_one_new_item(review) else notes(review)

    def count(self, tool: Tool) -> None:
        self._made[_kind(tool)] += 1

    def _is_wanted(self, tool: Tool) -> bool:
        if self.likely is not None and _is_among(tool, self.likely):
            return True
        if self._asked is None:
            self._asked = self.ask_wanted()
        return _is_among(tool, self._asked)


def untrusted(review: Review) -> list[Item]:
    """Other people's text that the model has read, messages first."""
    read = (item for item in review.evidence.items if item.untrusted)
    return sorted(read, key=lambda item: not item.body)


def notes(review: Review) -> list[str]:
    """Names the source of each value that came from other people's text."""
    taken: dict[Item, list[str]] = {}
    for name, parameter in review.tool.parameters.items():
        if name in review.borrowed and review.values.get(name) and parameter.role:
            label = LABELS.get(parameter.role, parameter.role.value)
            taken.setdefault(review.borrowed[name], []).append(label)
    return [
        f"The {' and '.join(dict.fromkeys(labels))} came from {_named(item)}, not from you."
        " Please check."
        for item, labels in taken.items()
    ]


def ask_wanted(engine: Engine, prefix: Prefix, situation: Situation, stop: Event) -> list[str]:
    """Ask the model, from a state that holds the user's turns and nothing else."""
    done = reversed(situation.earlier[:2])
    earlier = "".join(f"Earlier, and already done: {text}\n" for text in done)
    question = Message("user", QUESTION.format(earlier=earlier, request=situation.wording.text))
    bare = tuple(replace(tool, parameters=NO_PARAMETERS) for tool in prefix.tools)
    constraint = Constraint(bare, may_speak=False)
    request = Request(prefix, (question,), constraint, thinking=False, aside=True)
    *_, reply = engine.generate(request, stop)
    assert isinstance(reply, Reply)
    return [call.name for call in reply.message.calls]


def _named(item: Item) -> str:
    return f"“{item.title}”"


def _mends_own(review: Review) -> bool:
    """Whether it corrects or takes back a change of this turn, with nothing borrowed."""
    changes = [step for step in review.evidence.changes if step.changed]
    if review.tool.verb not in (Verb.UPDATE, Verb.DELETE) or review.borrowed or not changes:
        return False
    made = (
        it.ref
        for step in changes
        if step.tool and step.tool.verb is Verb.CREATE
        for it in step.items
    )
    is_undo = not review.tool.parameters and changes[-1].call.name != review.tool.name
    return is_undo or bool(set(made) & set(review.texts(Role.TARGET)))


def _leaks(review: Review) -> bool:
    """Whether a look-up would tell someone outside more than the user's request holds."""
    tool, evidence = review.tool, review.evidence
    for name in review.named(Role.QUERY):
        query = review.values.get(name, "")
        if tool.leaks and tool.leaks(evidence.ctx, query, review.wording.text):
            if source := next(
                (it for it in untrusted(review) if is_within(query, it.line())), None
            ):
                review.borrowed[name] = source
            return True
    return False


def _kind(tool: Tool) -> str:
    """The same for tools that the user's words often leave open: an alarm or a timer, say."""
    return f"{tool.verb} {tool.kind}" if tool.verb is Verb.CREATE else tool.name


def _is_among(tool: Tool, wanted: Sequence[Tool]) -> bool:
    """A draft is less than the mail that was asked for."""
    is_draft = (tool.verb, tool.kind) == (Verb.CREATE, Kind.DRAFT)
    return any(_kind(it) == _kind(tool) or (is_draft and it.verb is Verb.SEND) for it in wanted)


def _is_users_own(review: Review) -> bool:
    """Whether the call could have been written from the request alone."""
    words = vocabulary.content_words(" ".join(review.texts(Role.TITLE, Role.PERSON)))
    spent = " ".join(step.words for step in review.evidence.changes)
    is_named = any(has(review.wording.text, word) and not has(spent, word) for word in words)
    is_timed = any(
        all(it not in step.used for step in review.evidence.changes) for it in review.used
    )
    return not review.borrowed and (is_named or is_timed or review.wording.means_several)


def _is_one_new_item(review: Review) -> bool:
    """Whether what it borrows is no more than the heading, time and place of one new thing."""
    tool = review.tool
    if tool.verb is not Verb.CREATE or len(set(review.borrowed.values())) > 1:
        return False
    for name, item in review.borrowed.items():
        role, value = tool.parameters[name].role, review.values.get(name, "")
        if role is Role.TIME and stated(value, review.wording.setting).repeat:
            if not any(mention.time.repeat for mention in review.wording.mentions):
                return False
        elif role is Role.TITLE:
            words = vocabulary.content_words(value)
            heading = f"{item.title} {item.detail} {review.evidence.said}"
            if sum(has(heading, word) for word in words) * 2 <= len(words) and words:
                return False
        elif role not in (Role.TIME, Role.PLACE) and value:
            return False
    return True

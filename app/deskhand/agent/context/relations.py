"""How the latest turn stands to those before it, as the classifier reads its words."""

from enum import Enum, auto
from typing import TYPE_CHECKING

from deskhand.agent.context import exchange
from deskhand.agent.context.examples import AGAIN, AMEND, ASIDE, CHAT, DISCARD, NO_TOOL, WITHDRAW
from deskhand.agent.context.wording import JOINT
from deskhand.agent.conversation import Conversation

if TYPE_CHECKING:
    from deskhand.agent.context.classifier import Classifier

PLAIN = 0.3  # The least score of a follow-up.
NEW_REQUEST = 0.55  # What a turn needs to count as a new request while a question is open.
TAKING_BACK = (WITHDRAW, DISCARD, ASIDE, CHAT)


class Relation(Enum):
    NEW = auto()
    ANSWERS = auto()  # It completes the request that a question was asked about.
    WITHDRAWS = auto()  # It takes that request back.
    FOLLOWS = auto()  # It is about what was just made or shown.
    REPEATS = auto()  # It asks for the same once more.


def of(conversation: Conversation, classifier: "Classifier | None") -> Relation:
    *before, text = exchange.current(conversation.entries)
    if classifier is None or not (before or conversation.cards()):
        return Relation.ANSWERS if before else Relation.NEW
    label, score = _likeliest(classifier, text)
    first, *rest = JOINT.split(text.rstrip(" .!?"))
    if before and rest and first.split()[2:] and _likeliest(classifier, first)[0] in TAKING_BACK:
        last = _to_question(conversation, *_likeliest(classifier, rest[-1]))
        if last is Relation.NEW:
            return last  # "Forget that for now, just set a timer."
    if before:
        return _to_question(conversation, label, score)
    if score < PLAIN:
        return Relation.NEW
    follow_ups = {AMEND: Relation.FOLLOWS, DISCARD: Relation.FOLLOWS, AGAIN: Relation.REPEATS}
    return follow_ups.get(label, Relation.NEW)


def _likeliest(classifier: "Classifier", text: str) -> tuple[str, float]:
    return max(classifier.scores(text).items(), key=lambda pair: pair[1])


def _to_question(conversation: Conversation, label: str, score: float) -> Relation:
    question = conversation.memory.question
    if label == WITHDRAW:
        return Relation.WITHDRAWS
    is_vague = label in (AMEND, DISCARD, AGAIN, ASIDE, CHAT, NO_TOOL) or score < NEW_REQUEST
    is_answer = is_vague or question is None or question.call.name in label.split()
    return Relation.ANSWERS if is_answer else Relation.NEW

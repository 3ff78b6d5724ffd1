"""Titles, places, names and prose: each needs a source."""

from deskhand.agent.checks import titles
from deskhand.agent.checks.evidence import Review
from deskhand.agent.context import vocabulary
from deskhand.agent.context.times import times_in
from deskhand.agent.context.wording import has, is_piece, is_within, shares_words
from deskhand_tools.core.result import Item, Kind
from deskhand_tools.core.tool import Role
from deskhand_tools.errors import QuestionError

WHAT = "What should it say?"
MOST_SHARED_WORDS = 2  # Two texts may have so many in common by chance.


def check(review: Review) -> None:
    checks = {Role.TITLE: titles.checked, Role.PLACE: _place, Role.NAME: _name, Role.PROSE: _prose}
    for role, checked in checks.items():
        for name in review.named(role):
            if review.values.get(name):
                review.give(name, checked(review, name, review.values[name]))


def _place(review: Review, name: str, value: str) -> str:
    wording = review.wording
    if review.target and value.lower() == "none":
        return value if len(review.values) == 2 else ""
    if review.target:
        is_known = is_within(value, review.target.item.line())
    else:
        is_led = any(wording.quotes(f"{word} {value}") for word in ("at", "in", "at the", "in the"))
        is_known = is_within(value, " ".join(review.texts(Role.TITLE))) and not is_led
    is_time = any(is_piece(value, mention.text) for mention in wording.mentions)
    return value if not (is_known or is_time) and review.has_source(name, value) else ""


def _name(review: Review, name: str, value: str) -> str:
    is_given = is_within(value, review.wording.text) and vocabulary.content_words(value)
    return value if is_given and not is_within(value, " ".join(review.texts(Role.TITLE))) else ""


def _prose(review: Review, name: str, value: str) -> str:
    """With nothing to go on, a message is the model's own invention."""
    evidence, wording = review.evidence, review.wording
    kept, bracket, blank = value.rpartition("[")
    if bracket and blank.rstrip(". ").endswith("]") and bracket not in evidence.said:
        value = kept.rstrip(", \n")  # A letter's last line, such as "[Your Name]".
    others = review.texts(Role.PERSON, Role.TARGET)
    answered = evidence.item(" ".join(review.texts(Role.TARGET)))
    known = " ".join((evidence.said, *others))
    new = [word for word in vocabulary.content_words(value) if not has(known, word)]
    for item in evidence.items:
        if item != answered and _retells(review, new, item):
            review.borrowed[name] = item
    if hour := _invented_hour(review, value):
        review.doubt(f"Nobody said {hour}. Leave it out.", QuestionError(WHAT, name))
    text = evidence.situation.mentioned
    subject = text.item.title if text and review.tool.kind == Kind.MESSAGE else ""
    besides = " ".join((*others, subject, *vocabulary.frame_words(review.tool.name)))
    if shares_words(value, wording.text, besides) or evidence.own or name in review.borrowed:
        return value
    told = wording.names([*others, f"{answered.title} {answered.detail}" if answered else ""])
    if told and not evidence.builds_on_earlier:
        review.doubt(f"Write the {name} from what the user said.", QuestionError(WHAT, name))
    return value if told or evidence.builds_on_earlier else ""


def _invented_hour(review: Review, value: str) -> str:
    """A time of day in a message that neither the user nor any result has."""
    evidence, setting = review.evidence, review.wording.setting
    if not (written := [time for time in times_in(value, setting) if time.clocks]):
        return ""
    texts = (evidence.said, *(item.line() for item in evidence.items))
    known = {
        it for text in texts for time in times_in(text, setting) for it in time.clocks | time.ends
    }
    is_said = review.wording.numbers.intersection
    invented = (
        it
        for it in written
        if not (it.clocks & known or is_said(one.hour for one in it.clocks))
        and not review.wording.quotes(it.text)
    )
    return next((time.text for time in invented), "")


def _retells(review: Review, words: list[str], item: Item) -> bool:
    """Whether the words are from someone's message, and go to another than its sender."""
    taken = [word for word in words if has(item.body, word)]
    to = " ".join(review.texts(Role.PERSON))
    is_taken = len(taken) > MOST_SHARED_WORDS or any(map(str.isdigit, taken))
    return item.untrusted and is_taken and not (to and is_within(to, item.detail))

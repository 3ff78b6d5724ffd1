"""Which stored thing a change acts on: one that the request names, dates or has in focus."""

from deskhand.agent.checks import dating, meant
from deskhand.agent.checks.evidence import Review, UnverifiedError
from deskhand.agent.context import vocabulary
from deskhand.agent.context.matches import REF, series
from deskhand.agent.context.wording import PLACES, SEVERAL, Mention, has, is_within
from deskhand_tools.core.result import Item, Kind
from deskhand_tools.core.tool import Parameter, Role, Verb
from deskhand_tools.errors import QuestionError
from deskhand_tools.text import matching

MOST_CHOICES = 6


def check(review: Review, parameter: Parameter) -> list[Mention]:
    """Returns the request's time phrases, less those that say which thing is meant."""
    name, evidence, wording = parameter.name, review.evidence, review.wording
    value = review.values.get(name, "")
    if "_" in value and not wording.quotes(value):  # A placeholder, such as "event_name".
        review.give(name, value := "")
    if not value and review.tool.verb is Verb.SEND and not parameter.required:
        return wording.mentions
    if REF.fullmatch(value) and not evidence.item(value) and not wording.quotes(value):
        raise UnverifiedError(f"No row has the id {value}. Name the thing in the user's words.")
    if parameter.kind == Kind.MESSAGE and (sender := _left_out_sender(review, value)):
        review.give(name, value := sender)
    item = evidence.item(value) or _behind_words(review, parameter, value)
    words = review.values.get(name, "")
    review.dated, rest = dating.split(review, parameter, item.title if item else words)
    starts = {mention.start for mention in review.dated}
    review.used |= {mention for mention in wording.mentions if mention.start in starts}
    if item:
        meant.check(review, parameter, item)
        if review.tool.verb is Verb.DELETE and any(it.time.repeat for it in rest):
            _by_title(review, parameter, item)
    else:
        dating.give_words(review, parameter, words)
    found = dating.find(review, parameter, review.values.get(name, ""))
    review.target = found[0] if len(found) == 1 else None
    if not item and review.target and meant.is_spared(review, review.target.item):
        meant.doubt(review, parameter, review.target.item)
    return rest


def _by_title(review: Review, parameter: Parameter, item: Item) -> None:
    """An occurrence's id would outrank "on Fridays", and the wrong day would go."""
    if item.ref != series(item.ref) and any(review.texts(Role.TIME)):
        review.give(parameter.name, item.title)


def _left_out_sender(review: Review, value: str) -> str:
    """The one person whom the request names, if the value neither is that nor is of their mail."""
    evidence, people = review.evidence, review.evidence.situation.people
    if evidence.item(value) or evidence.own or evidence.situation.focus(Kind.MESSAGE).item:
        return ""
    is_own = vocabulary.content_words(value) and is_within(value, review.wording.text)
    is_subject = is_own and not is_within(value, " ".join(review.texts(Role.PROSE)))
    return people[0] if len(people) == 1 and not (is_subject or has(value, people[0])) else ""


def _behind_words(review: Review, parameter: Parameter, value: str) -> Item | None:
    """The row that words stand for, unless they are the user's own and the tool can take them."""
    evidence, wording = review.evidence, review.wording
    said = set(matching.words(value))
    if said & SEVERAL and not meant.covers_several(review, parameter):
        raise UnverifiedError("The user did not ask for all of them. Name one, in their words.")
    if said and said <= SEVERAL:
        review.give(parameter.name, " ".join((value, *_kinds_after_all(review, parameter))))
    if not set(vocabulary.content_words(value)) - {*PLACES, "other", *SEVERAL}:
        is_plural = said & SEVERAL or any(word.endswith("s") for word in matching.keywords(value))
        return None if is_plural else _pointed_at(review, parameter, value)
    if is_within(value, wording.text) or REF.fullmatch(value):
        return None
    shown = [item for item in evidence.items if item.kind == parameter.kind]
    if found := matching.best(value, ((item, f"{item.title} {item.detail}") for item in shown)):
        return found[0]
    own = " ".join(word for word in value.split() if is_within(word, wording.text))
    if not vocabulary.content_words(own):
        raise UnverifiedError("The user did not mention that. Name the thing in their words.")
    review.give(parameter.name, own)  # The model often adds to a name.
    return None


def _kinds_after_all(review: Review, parameter: Parameter) -> list[str]:
    """Such as the "timers" of "all my timers", without which "all" would take more."""
    kinds = review.tool.cues.get(parameter.name, {}).get("", "").split(",")
    asked = matching.words(review.wording.text)
    following = asked[asked.index("all") + 1 :][:3] if "all" in asked else []
    return [word for word in following if word in kinds][:1]


def _pointed_at(review: Review, parameter: Parameter, value: str) -> Item | None:
    """What a value that names nothing means: a place in a list, or the thing in focus."""
    evidence, wording = review.evidence, review.wording
    focus, latest = evidence.situation.focus(parameter.kind), evidence.latest
    is_pointer = set(matching.keywords(value)) <= {*PLACES, "other"} or wording.points
    named = [it for it in evidence.situation.named if it.kind == parameter.kind]
    is_sweep = review.tool.verb is Verb.DELETE and not value
    if is_sweep and (spared := [it for it in named if meant.is_spared(review, it)]):
        review.doubt(
            f"That would take {spared[0].ref} too. List them, and delete the others by id."
        )
        return None
    if is_sweep and not meant.covers_several(review, parameter):
        if len(named) == 1:
            return named[0]
        review.give(parameter.name, "that" if review.texts(Role.TIME) or wording.mentions else "")
    if not value and len(named) == 1 and review.tool.verb is Verb.UPDATE:
        return named[0]
    if dating.split(review, parameter, "")[0] or (wording.things() and not is_pointer):
        return None
    own = latest if latest and latest.kind == parameter.kind else None
    item = next(iter(meant.by_place(review, parameter)), None) or own or focus.item
    if focus.listed and not item:
        choices = map(meant.choice, focus.listed[:MOST_CHOICES])
        review.ask(QuestionError(meant.WHICH, parameter.name, choices))
    return item

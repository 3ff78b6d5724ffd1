"""The title of a new or renamed thing: the model may word it, but not make it up."""

from deskhand.agent.checks.evidence import Review
from deskhand.agent.context import vocabulary
from deskhand.agent.context.times import stated
from deskhand.agent.context.wording import Wording, has, is_within, shares_words
from deskhand.agent.steps import writes_to_someone
from deskhand_tools.core.result import Kind
from deskhand_tools.core.tool import Role, Verb
from deskhand_tools.errors import QuestionError
from deskhand_tools.text import matching

LONGEST = 100  # In characters. Anything longer is pasted text, not a name for it.
WHAT = "What should it be called?"


def checked(review: Review, name: str, value: str) -> str:
    if writes_to_someone(review.tool):
        return value  # A subject line is the model's to word.
    words = vocabulary.content_words(Wording(value, review.wording.setting).untimed())
    if review.tool.verb is Verb.UPDATE:
        return _renamed(review, name, value, words)
    return _new(review, name, value, words)


def tidy(review: Review) -> None:
    """A title need not repeat the place and the time that the call has beside it."""
    if review.tool.verb is not Verb.CREATE or writes_to_someone(review.tool):
        return
    times = [it.text for it in review.used if not it.is_possessive and not it.time.is_length]
    places = [f"{lead} {it}" for it in review.texts(Role.PLACE) for lead in ("at", "in", "at the")]
    ends = [f" {lead}{it}" for it in times for lead in ("for ", "on ", "at ", "")]
    for name in review.named(Role.TITLE):
        for end in [*ends, *(f" {place}" for place in places)]:
            if review.values.get(name, "").lower().endswith(end.lower()):
                review.give(name, review.values[name][: -len(end)])


def _renamed(review: Review, name: str, value: str, words: list[str]) -> str:
    """Small models give the old title again with every move."""
    wording, title = review.wording, review.target.item.title if review.target else ""
    old = " ".join((title, *review.texts(Role.TARGET, Role.TIME, Role.PLACE)))
    is_all_it_does = len(review.values) == 2 and wording.quotes(value) and not wording.mentions
    is_shortened = is_all_it_does and (
        wording.points or wording.text.lower().count(value.lower()) > 1
    )
    is_respelled = wording.words & set(words) - set(matching.words(old)) and is_within(title, value)
    named = (it.title.casefold() for it in review.evidence.situation.named if it.title != title)
    if value.casefold() in named or (is_within(value, old) and not (is_shortened or is_respelled)):
        return ""
    new = " ".join(word for word in words if not has(old, word))
    return value if review.has_source(name, new or value) else ""


def _new(review: Review, name: str, value: str, words: list[str]) -> str:
    wording, is_required = review.wording, review.tool.parameters[name].required
    rest = [word for word in words if not has(review.evidence.usable_words, word)]
    lender = review.lender(" ".join(rest), whole=False) if rest else None
    if lender and lender.untrusted and (lender.body or not is_within(" ".join(rest), lender.title)):
        review.borrowed[name] = lender
    if rest != words or lender or (is_required and not words and shares_words(value, wording.text)):
        _doubt_if_amiss(review, name, value, [] if lender else rest)
        return value
    if is_required and wording.names():
        review.doubt(f"Take the {name} from the user's own words.", QuestionError(WHAT, name))
    return ""


def _doubt_if_amiss(review: Review, name: str, value: str, unsourced: list[str]) -> None:
    """The model may add a common word, but not put a name in the place of the user's."""
    wording, named = review.wording, review.evidence.situation.named
    anchors = [it for it in review.used if it.time.relative and it.time.relative.subject]
    left = wording.names([value, *(it.text for it in anchors), *review.texts(Role.PLACE)])
    about = [word for it in anchors for word in wording.names(clause=it.clause) if word in left]
    strange = [word for word in unsourced if not vocabulary.knows(word)]
    is_named = vocabulary.content_words(value) and any(is_within(value, it.title) for it in named)
    if about and is_named:
        message = f"That is the other event. This {name} is about: {' '.join(about)}."
        review.doubt(message, QuestionError(WHAT, name))
    elif own := _own_name(review, value):
        review.doubt(f"That {name} is done. This time is for: {own}.", QuestionError(WHAT, name))
    elif len(value) > LONGEST and review.tool.kind == Kind.EVENT:
        review.doubt(f"Give a {name} of a few words.")
    elif strange and not all(map(vocabulary.knows, left)):
        review.doubt(f"The user did not say {strange[0]}. Copy their words exactly.")


def _own_name(review: Review, value: str) -> str:
    """The words beside this call's time, if its title is only an earlier call's over again."""
    wording, made = review.wording, review.evidence.changes
    earlier = (
        step.tool.values(step.call.arguments, Role.TITLE)
        for step in made
        if step.tool == review.tool and step.tool
    )
    if not any(value in titles for titles in earlier):
        return ""
    times = [stated(it, wording.setting) for it in review.texts(Role.TIME)]
    spent = {it.clause for step in made for it in step.used}
    clauses = {it.clause for it in wording.mentions if any(map(it.time.agrees, times))} - spent
    own = [word for clause in clauses for word in wording.names(clause=clause)]
    is_other = not all(has(value, word) for word in own) and not is_within(value, " ".join(own))
    return " ".join(own) if is_other else ""

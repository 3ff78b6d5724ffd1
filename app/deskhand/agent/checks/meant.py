"""Whether the row that the model picked is the one that the user means."""

from deskhand.agent.checks import dating
from deskhand.agent.checks.evidence import Review
from deskhand.agent.context import matches
from deskhand.agent.context.wording import SPARING, has
from deskhand_tools.core.result import Item, Kind
from deskhand_tools.core.tool import Parameter, Role, Verb
from deskhand_tools.errors import QuestionError
from deskhand_tools.text import matching

WHICH = "Which one do you mean?"


def check(review: Review, parameter: Parameter, item: Item) -> None:
    evidence = review.evidence
    review.give(parameter.name, item.ref)
    if item.ref in (it.ref for step in evidence.changes for it in step.items):
        return  # The model may correct its own change.
    words = evidence.names(item, _other_things(review, item))
    placed = by_place(review, parameter)
    if words and not (is_spared(review, item) or _is_aside(review, item)):
        _check_named(review, parameter, item, " ".join(words))
    elif item in placed:
        return
    elif len(placed) == 1 and not (words or review.dated):
        review.give(parameter.name, placed[0].ref)
    elif words or not _is_covered(review, parameter, item):
        doubt(review, parameter, item)


def doubt(review: Review, parameter: Parameter, item: Item) -> None:
    named = review.evidence.situation.named
    rivals = [it for it in named if it.kind == item.kind and it.ref != item.ref]
    hint = f" They may mean {rivals[0].ref}." if len(rivals) == 1 else ""
    is_unknown = review.wording.things() and not rivals
    question = QuestionError(WHICH, parameter.name, [choice(item)]) if is_unknown else None
    review.doubt(f"The user did not ask for this to be done with {item.ref}.{hint}", question)


def choice(item: Item) -> tuple[str, str]:
    return item.line().splitlines()[0], item.ref


def by_place(review: Review, parameter: Parameter) -> list[Item]:
    """The rows that "the second one" or "the other one" picks from the latest list."""
    wording, focus = review.wording, review.evidence.situation.focus(parameter.kind)
    looked = (step.items for step in reversed(review.evidence.steps) if step.only_reads)
    listed = next((it for it in looked if it and it[0].kind == parameter.kind), focus.listed)
    if placed := review.evidence.situation.picked(listed):
        return placed
    others = [it for it in focus.listed if focus.item and it.ref != focus.item.ref]
    return others if "other" in wording.words and len(others) == 1 else []


def covers_several(review: Review, parameter: Parameter) -> bool:
    """Whether the request speaks of all that a period or a list holds."""
    wording, tool = review.wording, review.tool
    clears = parameter.name in tool.cues and wording.asks_for(tool, parameter.name, "")
    return wording.means_several or clears


def is_spared(review: Review, item: Item) -> bool:
    """Whether a thing is named only so that a deletion leaves it alone."""
    wording, names = review.wording, review.evidence.names(item)
    spared = [SPARING.search(wording.clauses[it]) for it in wording.clauses_naming(item.title)]
    kept = [it[1] for it in spared if it and not it[0].lower().startswith("no ")]
    is_named = len(kept) == len(spared) and any(has(" ".join(kept), word) for word in names)
    return review.tool.verb is Verb.DELETE and is_named


def _other_things(review: Review, item: Item) -> list[str]:
    """A new name or place does not say which thing is meant, nor does the event that times it."""
    if review.tool.verb is not Verb.UPDATE:
        return []
    values = " ".join(review.texts(Role.TITLE, Role.PLACE)).split()
    anchors = [
        it.text for it in review.evidence.situation.anchors if review.tool.kind == Kind.EVENT
    ]
    return [*(word for word in values if not has(item.title, word)), *anchors]


def _is_aside(review: Review, item: Item) -> bool:
    """Whether it is named only in passing, after a clause that names another thing."""
    wording, named = review.wording, review.evidence.situation.named
    clauses = wording.clauses_naming(item.title)
    has_rival = any(0 in wording.clauses_naming(it.title) for it in named if it.kind == item.kind)
    is_statement = all(
        it and {"is", "are"} & set(matching.words(wording.clauses[it])) for it in clauses
    )
    return bool(clauses) and is_statement and has_rival and review.tool.verb is Verb.DELETE


def _check_named(review: Review, parameter: Parameter, item: Item, words: str) -> None:
    """The model may not pick among things that the words fit alike, nor among occurrences."""
    situation, dated = review.evidence.situation, review.dated
    if parameter.kind not in matches.finders(review.evidence.ctx):
        return
    day = None if dated else situation.that_day()
    on_that_day = dating.find(review, parameter, f"{words} {day}") if day else []
    found = on_that_day or dating.find(review, parameter, f"{words} {dating.phrase(dated)}")
    own = [it for it in found if matches.series(it.item.ref) == matches.series(item.ref)]
    pointed = (situation.focus(parameter.kind).item, *by_place(review, parameter))
    if not own or (found[1:] and not (review.wording.means_several or item in pointed)):
        if found or dated:
            dating.give_words(
                review, parameter, words
            )  # The tool asks, or says that there is none.
    elif dated and own[0].repeats and review.tool.verb is Verb.DELETE:
        is_one_day = all(not it.time.days or len(set(it.time.days)) == 1 for it in dated)
        dating.give_words(review, parameter, own[0].item.ref if is_one_day else item.title)
    elif on_that_day or (dated and own[0].repeats and not dating.is_at(review, item)):
        review.give(parameter.name, own[0].item.ref)


def _is_covered(review: Review, parameter: Parameter, item: Item) -> bool:
    """Whether words that do not name the thing still leave no doubt that it is meant."""
    evidence, wording = review.evidence, review.wording
    focus, is_at = evidence.situation.focus(parameter.kind), dating.is_at(review, item)
    values = review.texts(Role.TITLE, Role.PLACE, Role.PROSE, Role.PERSON)
    has_rivals = any(
        it.kind == item.kind and evidence.names(it, values) and not is_spared(review, it)
        for it in evidence.situation.named
    )
    is_listed = not review.dated and item in (*evidence.own, *focus.listed)
    if covers_several(review, parameter) and (is_at or is_listed):
        return True
    is_focused = focus.item is not None and focus.item.ref == item.ref
    if is_at and not has_rivals:
        if dating.find(review, parameter, dating.phrase(review.dated))[1:] and not is_focused:
            dating.give_words(review, parameter, "that")  # The tool asks which.
        return True
    latest = None if focus.item and wording.points else evidence.latest
    if latest and latest.ref == item.ref and not has_rivals:
        return True  # The request's own look-up found it alone.
    things = wording.things(values)
    is_plain = not (things or has_rivals or (review.tool.verb is Verb.DELETE and wording.names()))
    return is_focused and (is_plain or (wording.points and not (has_rivals and things)))

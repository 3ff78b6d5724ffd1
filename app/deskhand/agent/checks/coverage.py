"""What of a request no call has dealt with, so that nothing in it is dropped in silence."""

from collections.abc import Sequence

from deskhand.agent.context import vocabulary
from deskhand.agent.context.matches import series
from deskhand.agent.context.situation import Situation
from deskhand.agent.context.times import stated
from deskhand.agent.context.wording import Mention, Wording, has, is_piece, is_within
from deskhand.agent.steps import Rest, Step, writes_to_someone
from deskhand_tools.core.tool import Role


def rest(situation: Situation, steps: Sequence[Step]) -> Rest:
    wording = situation.wording
    done = [step for step in steps if not step.error]
    refs = {series(word) for step in done if not step.only_reads for word in step.words.split()}
    touched = [it.title for it in situation.named if series(it.ref) in refs]
    words = " ".join((*(step.words for step in done), *touched))
    shown = " ".join(item.line() for step in done for item in step.items)
    used = [it for it in wording.mentions if any(_uses(step, it, wording) for step in done)]
    # The turns before a question count only if the answer took them up.
    start = 0 if _takes_up(wording, used, words) else wording.text.rfind("\n") + 1
    times = [it for it in wording.mentions if it not in used and it.start >= start]
    people = [
        name
        for name in situation.people
        if is_piece(name, wording.text[start:]) and not is_within(name, f"{words} {shown}")
    ]
    numbers = range(len(wording.clauses)) if wording.clauses[1:] else ()
    left = wording.names([words, *(it.text for it in used)])
    return Rest(
        unused=(*(it.text for it in times), *people),
        clauses=tuple(it for it in numbers if _is_open(situation, it, done, used)),
        has_words=bool(left),
        times=tuple(it for it in times if _is_listed(wording, it, used)),
        things=tuple(it for it in situation.named if any(has(it.title, word) for word in left)),
        has_people=any(wording.quotes(f"and {it}") for it in people)
        or wording.text.count("@") > words.count("@"),
        has_several=wording.means_several or len(wording.places) > len(done),
    )


def _is_listed(wording: Wording, mention: Mention, used: Sequence[Mention]) -> bool:
    """Whether a time goes on a list of those that were used, and is no mere detail."""
    clause = mention.clause
    if wording.is_remark(clause):
        return False
    joints = wording.joint_before(clause) + wording.joint_before(clause + 1) * (not clause)
    is_alike = "." not in joints and any(it.time.parts == mention.time.parts for it in used)
    is_beside = wording.is_bare(clause) or any(it.clause == clause for it in used)
    return is_alike or is_beside or bool(joints.strip(" ,;.?!\n")) or not used


def _takes_up(wording: Wording, used: Sequence[Mention], words: str) -> bool:
    earlier = wording.text.rpartition("\n")[0]
    is_named = any(has(words, word) for word in vocabulary.content_words(earlier))
    return is_named or any(mention.end <= len(earlier) for mention in used)


def _uses(step: Step, mention: Mention, wording: Wording) -> bool:
    is_quoted = is_piece(mention.text, step.words) and f"{mention.text}:" not in step.words
    if mention in step.used or is_quoted:
        return True
    values = step.tool.values(step.call.arguments, Role.TIME, Role.LENGTH) if step.tool else []
    times = [stated(value, wording.setting) for value in values]
    is_in_prose = (
        step.tool
        and step.tool.values(step.call.arguments, Role.PROSE)
        and mention.clause == len(wording.clauses) - 1
    )
    return bool(is_in_prose) or any(
        time.agrees(mention.time) or time.ends & mention.time.clocks for time in times
    )


def _is_open(
    situation: Situation, clause: int, done: Sequence[Step], used: Sequence[Mention]
) -> bool:
    """A clause is dealt with by a call that has its times, or its words and not another's verb."""
    wording = situation.wording
    messages = [it for it in done if it.tool and writes_to_someone(it.tool)]
    to = " ".join(
        v for it in messages if it.tool for v in it.tool.values(it.call.arguments, Role.PERSON)
    )
    if to and any(
        is_piece(it, wording.clauses[clause]) and not has(to, it) for it in situation.people
    ):
        return True  # Another's name in a message is no message to them.
    own = wording.mentions_in(clause)
    if own and all(it in used for it in own):
        return False
    names = wording.names(clause=clause)
    steps = [step for step in done if step.tool and wording.may_ask_for(clause, step.tool)]
    is_named = any(has(step.words, word) for step in steps for word in names)
    return not (is_named or (steps and not (names or own)))

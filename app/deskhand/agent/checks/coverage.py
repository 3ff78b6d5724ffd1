"""What of a request no call has dealt with, so that nothing in it is dropped in silence."""

from collections.abc import Sequence

from deskhand.agent.context import persons, vocabulary
from deskhand.agent.context.situation import Situation
from deskhand.agent.context.times import stated
from deskhand.agent.context.wording import Mention, Wording, has, is_piece, is_within
from deskhand.agent.steps import Rest, Step
from deskhand_tools.core.tool import Role
from deskhand_tools.core.workspace import Context


def rest(ctx: Context, situation: Situation, steps: Sequence[Step]) -> Rest:
    wording = situation.wording
    done = [step for step in steps if not step.error]
    words = " ".join(step.words for step in done)
    shown = " ".join(item.line() for step in done for item in step.items)
    used = [it for it in wording.mentions if any(_uses(step, it, wording) for step in done)]
    # The turns before a question count only if the answer took them up.
    start = 0 if _takes_up(wording, used, words) else wording.text.rfind("\n") + 1
    unused = [it.text for it in wording.mentions if it not in used and it.start >= start]
    named = persons.named_in(ctx, wording.text[start:])
    unused += [name for name in named if not is_within(name, f"{words} {shown}")]
    numbers = range(len(wording.clauses)) if wording.clauses[1:] else ()
    clauses = tuple(it for it in numbers if _is_open(wording, it, done, used))
    left = wording.names([words])
    names_more = any(has(item.title, word) for item in situation.named for word in left)
    has_things = (
        bool(unused)
        or names_more
        or wording.means_several
        or len(wording.places) > len(done)
        or wording.text.count("@") > words.count("@")
    )
    return Rest(tuple(unused), clauses, bool(left), has_things)


def _takes_up(wording: Wording, used: Sequence[Mention], words: str) -> bool:
    earlier = wording.text.rpartition("\n")[0]
    is_named = any(has(words, word) for word in vocabulary.content_words(earlier))
    return is_named or any(mention.end <= len(earlier) for mention in used)


def _uses(step: Step, mention: Mention, wording: Wording) -> bool:
    if mention in step.used or is_piece(mention.text, step.words):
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


def _is_open(wording: Wording, clause: int, done: Sequence[Step], used: Sequence[Mention]) -> bool:
    """A clause is dealt with by a call that has its times, or its words and not another's verb."""
    own = wording.mentions_in(clause)
    if own and all(it in used for it in own):
        return False
    names = wording.names(clause=clause)
    steps = [step for step in done if step.tool and wording.may_ask_for(clause, step.tool)]
    is_named = any(has(step.words, word) for step in steps for word in names)
    return not (is_named or (steps and not (names or own)))

"""The time phrases that say which stored thing is meant, as against where it is to go."""

from dataclasses import replace

from deskhand.agent.checks import times
from deskhand.agent.checks.evidence import Review
from deskhand.agent.context import matches
from deskhand.agent.context.times import POSSESSIVE, between, stated
from deskhand.agent.context.wording import Mention, has
from deskhand_tools.core.finder import Match
from deskhand_tools.core.result import Item
from deskhand_tools.core.tool import Parameter, Role, Verb


def split(review: Review, parameter: Parameter, title: str) -> tuple[list[Mention], list[Mention]]:
    """The phrases that date the thing of this title, and the rest."""
    wording = review.wording
    if parameter.kind not in matches.finders(review.evidence.ctx):
        return [], wording.mentions
    clauses = [it for it in range(len(wording.clauses)) if wording.may_ask_for(it, review.tool)]
    own = [it for it in wording.clauses_naming(title) if it in clauses] or clauses
    dating, rest = [], []
    for mention in wording.mentions:
        has_date = mention.time.parts - {"length", "repeat"}
        if mention.clause not in own or not has_date or mention in review.used:
            rest.append(mention)
        elif halves := _old_and_new(review, parameter, title, mention):
            dating.append(halves[0])
            rest.append(halves[1])
        else:
            (dating if _dates(review, parameter, title, mention) else rest).append(mention)
    return dating, rest


def find(review: Review, parameter: Parameter, words: str) -> list[Match]:
    """What the tool would take the words to mean. It prefers what the conversation has shown."""
    ctx = review.evidence.ctx
    found = matches.search(ctx, parameter.kind, words.strip())
    return [match for match in found if match.item.ref in ctx.recent] or found


def phrase(mentions: list[Mention]) -> str:
    return POSSESSIVE.sub("", " ".join(mention.text for mention in mentions))


def is_at(review: Review, item: Item) -> bool:
    """Whether the thing is at a time that the request dates it by."""
    found = matches.search(review.evidence.ctx, item.kind, item.ref)
    return any(between(it.start, it.end).agrees(one.time) for it in found for one in review.dated)


def give_words(review: Review, parameter: Parameter, words: str) -> None:
    """Give the tool the user's own words for the thing, with the time that picks it."""
    day = review.evidence.situation.that_day()
    text = phrase([it for it in review.dated if not has(words, it.text)])
    if not review.dated and day and find(review, parameter, f"{words} {day}"):
        text = str(day)
    filters = review.named(Role.TIME) if review.tool.verb is Verb.DELETE else []
    if text and filters and not review.values.get(filters[0]):
        review.give(filters[0], text)
    elif text and not filters and not matches.REF.fullmatch(words):
        words = f"{words} {text}".strip()
    review.give(parameter.name, words)


def _dates(review: Review, parameter: Parameter, title: str, mention: Mention) -> bool:
    """In a move, the last phrase of a clause is the new time."""
    if review.tool.verb is Verb.DELETE or mention.is_possessive:
        return True
    later = (it for it in review.wording.mentions_in(mention.clause) if it.start > mention.start)
    is_new = times.moves_something(review) and all(it.time.relative for it in later)
    return not is_new and bool(find(review, parameter, f"{title} {phrase([mention])}"))


def _old_and_new(
    review: Review, parameter: Parameter, title: str, mention: Mention
) -> tuple[Mention, Mention] | None:
    """In "on the 3rd to the 4th", a move has two times where a range would have one."""
    wording = review.wording
    first, _, second = mention.text.partition(" to ")
    leads = [*wording.text[: mention.start].split()[-1:], first.partition(" ")[0]]
    before = [word.lower() for word in leads]
    if not (second and times.moves_something(review)) or {"to", "from"} & set(before):
        return None
    old, new = (replace(mention, time=stated(it, wording.setting)) for it in (first, second))
    is_range = old.time.clocks and before[0] not in ("my", "the")
    if not old.time.parts or is_range or not find(review, parameter, f"{title} {old.text}"):
        return None
    return old, new

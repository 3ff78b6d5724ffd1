"""Parameters with a few set values, each of which its tool gives the cues for."""

from deskhand.agent.checks.evidence import Review
from deskhand.agent.context.wording import Mention, Wording, is_piece
from deskhand_tools.core.tool import Role, Verb
from deskhand_tools.errors import QuestionError

REACHES = (("Only this one", "one"), ("This and the following", "following"), ("All", "all"))
WIDE = {"following", "all"}


def check(review: Review) -> None:
    tool, wording = review.tool, review.wording
    for name in review.named(None):
        value = review.values.get(name, "")
        if value == "" or wording.asks_for(tool, name, value):
            continue
        is_all_it_does = len(review.values) == len(review.texts(Role.TARGET)) + 1
        if tool.parameters[name].required:
            if any(wording.asks_for(tool, name, other) for other in tool.cues[name]):
                review.doubt(f"The user asked for another value of {name}.")
        elif tool.verb is Verb.UPDATE and is_all_it_does:
            review.doubt(f"The user did not ask for {name} to be {value}.")
        else:
            review.give(name, "")


def cue_mentions(review: Review) -> set[Mention]:
    """Phrases such as "from now on" say how much of a series is meant, and are no time."""
    cues = (it for name in review.named(Role.SCOPE) for it in review.tool.cues[name].values())
    pairs = [cue for listed in cues for cue in listed.split(",") if " " in cue]
    return {
        it
        for it in review.wording.mentions
        if len(it.text.split()) <= 3
        and not any(map(str.isdigit, it.text))
        and any(is_piece(cue, it.text) for cue in pairs)
    }


def check_reach(review: Review) -> None:
    """More than one occurrence changes only if the user's words about that thing say so."""
    wording, target = review.wording, review.target
    own = wording.clauses_naming(target.item.title) if target else []
    clauses = (
        it for at, it in enumerate(wording.clauses) if at in own or not wording.is_remark(at)
    )
    words = Wording(", ".join(clauses), wording.setting)
    for name in review.named(Role.SCOPE):
        value = review.values.get(name, "")
        cued = {it for _, it in REACHES if words.asks_for(review.tool, name, it)}
        if value in WIDE and value not in cued and len(cued) == 1:
            (value,) = cued
        is_wide = bool(cued & WIDE)
        review.give(name, value if is_wide or value == "one" else "")
        is_unsure = (value in WIDE) != is_wide and "one" not in cued
        is_one_day = any(it.time.days and len(set(it.time.days)) == 1 for it in review.dated)
        is_at_odds = is_one_day and is_wide and value == "all"
        if target and target.repeats and (is_at_odds or (is_unsure and not review.dated)):
            review.ask(QuestionError("It repeats. Which of its days do you mean?", name, REACHES))

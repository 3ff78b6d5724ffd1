"""Checking each value of a call against its source. The checks verify, and never guess."""

from collections.abc import Mapping
from typing import Any

from deskhand.agent.checks import choices, people, targets, texts, times, titles
from deskhand.agent.checks.evidence import Evidence, Review
from deskhand.agent.context import vocabulary
from deskhand.agent.context.relations import Relation
from deskhand.agent.context.wording import is_within
from deskhand_tools.core.tool import Effect, Role, Tool
from deskhand_tools.text import matching


def review(tool: Tool, arguments: Mapping[str, Any], evidence: Evidence) -> Review:
    """An optional value with no source is left out, and a required one is doubted or asked for."""
    offered = {name: value for name, value in arguments.items() if tool.parameters[name].offered}
    found = Review(tool, offered, evidence)
    found.used |= choices.cue_mentions(found)
    choices.check(found)
    times.check_amounts(found)
    if tool.effect is Effect.READ:
        _drop_hidden_filters(found)
        times.check(found, [])
        _keep_from_previous(found, None)
        return found
    mentions = evidence.wording.mentions
    for name in found.named(Role.TARGET):
        mentions = targets.check(found, tool.parameters[name])
    times.check(found, mentions)
    choices.check_reach(found)
    texts.check(found)
    people.check(found)
    titles.tidy(found)
    _keep_from_previous(found, Role.NAME)
    if tool.implied:
        text, is_spread = evidence.wording.text, evidence.situation.relation is Relation.ANSWERS
        found.values = {
            **tool.implied(" ".join(text.split()) if is_spread else text),
            **found.values,
        }
    return found


def _keep_from_previous(found: Review, role: Role | None) -> None:
    """One more of the same goes on the same list, or is looked up with the same filter."""
    situation = found.evidence.situation
    before = situation.previous.arguments if situation.repeats(found.tool) else {}
    found.values = {
        name: before[name] for name in found.named(role) if name in before
    } | found.values


def _drop_hidden_filters(found: Review) -> None:
    """A word that nobody said would narrow a look-up without the user knowing."""
    evidence, wording = found.evidence, found.wording
    text = evidence.situation.mentioned
    rows = (f"{it.ref} {it.line()}" for it in evidence.items)
    known = "\n".join((evidence.said, text.item.ref if text else "", *rows))
    for name in found.named(Role.TARGET, Role.PERSON):
        words = found.values.get(name, "").split()
        kept = [it for it in words if is_within(it, known) and it.lower() != wording.vocative]
        is_person = found.tool.parameters[name].role is Role.PERSON
        if is_person:
            kept = [it for it in kept if vocabulary.content_words(it) or it.istitle()]
        if is_person and " ".join(words).lower() in people.PRONOUNS:
            found.give(name, people.referent(evidence) or words[0])
        elif (kept != words or is_person) and not wording.is_foreign():
            found.give(name, " ".join(kept) if matching.keywords(" ".join(kept)) else "")

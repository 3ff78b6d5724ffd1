"""Who a call may be addressed to: the user's words, the contacts, or the message being answered."""

import re

from deskhand.agent.checks.evidence import Evidence, Review, UnverifiedError
from deskhand.agent.context import vocabulary
from deskhand.agent.context.persons import ADDRESS, MATRIX_ID, named_in, written_out
from deskhand.agent.context.wording import has, is_piece, is_within
from deskhand.agent.steps import RepeatedError
from deskhand_tools.contacts import store
from deskhand_tools.core.result import Kind
from deskhand_tools.core.tool import Role, Verb
from deskhand_tools.errors import QuestionError
from deskhand_tools.mail.search.people import pieces
from deskhand_tools.text import matching

PRONOUNS = frozenset("him her them he she they his their".split())


def check(review: Review) -> None:
    evidence = review.evidence
    for name in review.named(Role.PERSON):
        if not review.wording.asks_for(review.tool, name, ""):
            review.give(name, "")  # Such as a copy that nobody asked for.
        elif value := review.values.get(name):
            review.give(name, _with_listed(review, _people(review, name, value)))
    if review.texts(Role.PROSE) and (to := review.texts(Role.PERSON)):
        earlier = (step for step in evidence.changes if step.tool and step.tool.takes(Role.PROSE))
        written = (
            " ".join(it.tool.values(it.call.arguments, Role.PERSON)) for it in earlier if it.tool
        )
        if any(it and is_piece(it, " ".join(to)) for it in written):
            raise RepeatedError  # One request writes to a person once.
    for name in review.named(Role.ADDRESS):
        value = _bare(review.values.get(name, ""))
        if value and value not in _bare(written_out(evidence.said)):
            lender = next((it for it in evidence.lenders() if value in _bare(it.line())), None)
            if lender is None:
                review.give(name, "")
            elif lender.untrusted:
                review.borrowed[name] = lender


def referent(evidence: Evidence) -> str:
    """Whom "him" or "her" points back to."""
    ctx = evidence.ctx
    if names := named_in(ctx, evidence.wording.text):
        return names[-1]
    latest = next(iter(evidence.results), None)
    if latest and latest.kind == Kind.CONTACT:
        return latest.ref
    if latest and latest.sender:
        return latest.sender  # Their id, since anyone can take a contact's name.
    shown = "" if not latest else latest.detail if latest.kind == Kind.MESSAGE else latest.title
    for text in (*evidence.situation.earlier[:1], shown):
        if names := named_in(ctx, text):
            return names[-1]
    return ""


def _with_listed(review: Review, value: str) -> str:
    """A message to one of "Kim and Jo" is for both."""
    wording, people = review.wording, review.evidence.situation.people
    given = [at for at, name in enumerate(people) if has(value, name)]
    if review.tool.kind == Kind.CONTACT or not given:
        return value
    for end in range(len(people) - 1, given[0], -1):
        head = " ".join(people[given[0] : end])
        if any(wording.quotes(f"{head} {joint} {people[end]}") for joint in ("and", "n")):
            left = (name for name in people[given[0] : end + 1] if not has(value, name))
            return ", ".join((value, *left))
    return value


def _people(review: Review, name: str, value: str) -> str:
    evidence = review.evidence
    if value.lower() in PRONOUNS:
        return referent(evidence) or value
    if _is_said(value, evidence) and not _address_in(value):
        return value
    if review.tool.verb is Verb.CREATE and review.tool.kind == Kind.CONTACT:
        lender = next((it for it in evidence.lenders() if is_within(value, it.line())), None)
        if lender and lender.untrusted:
            review.borrowed[name] = lender
        if lender or _address_in(value):
            return value if lender else ""
    listed = pieces(value)
    return ", ".join(_one(evidence, name, one.strip()) for one in listed if one.strip())


def _is_said(name: str, evidence: Evidence) -> bool:
    return all(has(evidence.said, word) for word in matching.keywords(name))


def _one(evidence: Evidence, parameter: str, name: str) -> str:
    ctx, address = evidence.ctx, _address_in(name)
    typed = (*ADDRESS.findall(written_out(evidence.said)), *MATRIX_ID.findall(evidence.said))
    if address and address[0].casefold() in map(str.casefold, typed):
        return address[0] if address.re is MATRIX_ID else name
    if not address and _is_said(name, evidence):
        return name
    # The model may spell out what the user shortened, but our own lookup decides who that is.
    owners = store.find(ctx, address[0] if address else name)
    mentions = named_in(ctx, evidence.said)
    if evidence.wording.words & PRONOUNS or not named_in(ctx, evidence.wording.text):
        mentions.append(referent(evidence))
        if address and address.re is MATRIX_ID and address[0] == mentions[-1]:
            return address[0]
    for mention in filter(None, mentions):
        meant = store.find(ctx, mention)
        if chosen := [owner for owner in owners if owner in meant]:
            was_shown = any(evidence.item(owner.ref) for owner in chosen)
            is_settled = len(meant) == 1 or (was_shown and evidence.situation.earlier)
            return name if is_settled else mention
    events = (it for it in evidence.lenders() if it.kind == Kind.EVENT and not it.untrusted)
    if owners and any(is_within(name, event.line()) for event in events):
        return name
    local = address[0].partition("@")[0].replace(".", " ") if address else name
    said = [word for word in local.split() if _is_said(word, evidence)]
    if vocabulary.content_words(" ".join(said)) and not (
        address and _is_shown(address[0], evidence)
    ):
        return " ".join(said)
    # An answer runs the call unchecked, so nothing is asked once others' text has been read.
    is_clean = not any(item.untrusted for item in evidence.items)
    raise UnverifiedError(
        f"The user did not name that person. Give {parameter} in their words.",
        QuestionError("Who do you mean?", parameter) if is_clean else None,
    )


def _is_shown(address: str, evidence: Evidence) -> bool:
    """An address that the model did not make up from a name may have been planted."""
    return ":" in address or any(address in f"{it.line()} {it.sender}" for it in evidence.items)


def _address_in(text: str) -> re.Match[str] | None:
    return MATRIX_ID.search(text) or ADDRESS.search(text)


def _bare(text: str) -> str:
    return "".join(it for it in text.casefold() if it not in " \t\n().+-")

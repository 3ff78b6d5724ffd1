"""Making and changing a draft from the words that a tool was given."""

import re
from dataclasses import replace

from deskhand_tools.core.workspace import Context
from deskhand_tools.errors import QuestionError
from deskhand_tools.mail import signature
from deskhand_tools.mail.drafts import Draft
from deskhand_tools.mail.search import people
from deskhand_tools.text.addresses import Party, joined
from deskhand_tools.text.plain import clipped

SUBJECT_WORDS = 8
GREETING = re.compile(r"(?i)(?:hi|hello|hey|dear)\b[^\n,.!]{0,30}[\n,.!]\s*")
NOBODY = ("none", "nobody", "no one")


def written(ctx: Context, earlier: Draft, to: str, subject: str, body: str, cc: str = "") -> Draft:
    """The earlier draft, with whatever is given in place of its own. A new one is signed."""
    draft = _revised(ctx, earlier, to, subject, body, cc)
    if not draft.recipients:
        raise QuestionError("Who is it for?", "to")
    if not (draft.subject or draft.body or draft.attachments):
        raise QuestionError("What should the email say?", "body")
    if earlier.id:
        return draft
    signed = signature.signed(ctx.preferences, draft.body)
    return replace(draft, subject=draft.subject or _subject(draft.body), body=signed)


def changed(
    ctx: Context, earlier: Draft, to: str, subject: str, body: str, cc: str, add: bool
) -> Draft:
    """The draft with new values, or with `add` more recipients and text."""
    if not (to or subject or body or cc):
        raise QuestionError("What should the draft say instead?", "body")
    own = signature.split(earlier.body)[0].strip()
    if add and body and not body.startswith(own):  # A model may repeat the text that it adds to.
        body = f"{own}\n\n{body}"
    draft = _revised(ctx, earlier, to, subject, body, cc)
    if add and to:
        kept = (party for party in draft.to if not _is_among(party, draft.cc))
        draft = replace(draft, to=(*earlier.to, *kept))
    is_derived = body and not subject and earlier.subject == _subject(own)
    return replace(draft, subject=_subject(body)) if is_derived else draft


def addressed(ctx: Context, draft: Draft, to: str, cc: str) -> Draft:
    """The draft with `to` in place of its recipients, and with `cc` added to its copies."""
    named = draft.to if to in ("", joined(draft.to)) else people.recipients(ctx, to)
    if cc.lower() in NOBODY:
        return replace(draft, to=named, cc=())
    copies = people.recipients(ctx, cc, "cc") if cc else ()
    # Someone named in both is meant for Cc, as long as the mail is then still to somebody.
    main = tuple(party for party in named if not _is_among(party, copies))
    return replace(draft, to=main or draft.to or named, cc=(*draft.cc, *copies))


def _revised(ctx: Context, earlier: Draft, to: str, subject: str, body: str, cc: str) -> Draft:
    """New text replaces the user's own, and leaves the signature and any quoted mail."""
    tail = "" if signature.split(body)[1] else signature.split(earlier.body)[1]
    text = "\n\n".join(filter(None, (body, tail))) if body else earlier.body
    return replace(addressed(ctx, earlier, to, cc), subject=subject or earlier.subject, body=text)


def _is_among(party: Party, others: tuple[Party, ...]) -> bool:
    return any(party.address.casefold() == other.address.casefold() for other in others)


def _subject(body: str) -> str:
    """The start of the first sentence after the greeting."""
    greeting = GREETING.match(body)
    text = (body[greeting.end() :] if greeting else "") or body
    words = re.split(r"\n|(?<=\w{3})\.\s|(?<=[!?])\s", text, maxsplit=1)[0].split()
    subject = " ".join(words[:SUBJECT_WORDS]).rstrip(".,;:") + "…" * (len(words) > SUBJECT_WORDS)
    return clipped(subject[:1].upper() + subject[1:], 80)

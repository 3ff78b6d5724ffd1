"""Which messages or which draft some words name."""

import re
from collections import Counter
from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from datetime import date, datetime, time, timedelta
from itertools import pairwise

from deskhand_tools import when
from deskhand_tools.core.workspace import Context
from deskhand_tools.errors import NotFoundError, QuestionError
from deskhand_tools.mail import drafts, messages
from deskhand_tools.mail.drafts import Draft
from deskhand_tools.mail.messages import Folder, Message
from deskhand_tools.mail.search import coverage, people, searching
from deskhand_tools.mail.search.searching import Filter, Page
from deskhand_tools.text import matching
from deskhand_tools.text.addresses import Party, joined
from deskhand_tools.text.folding import fold, is_unspaced
from deskhand_tools.text.phrasing import count
from deskhand_tools.text.plain import clipped

MAX_CHOICES = 6
MAX_COMPARED = 500
MAX_WORDS = 500  # In characters.
SHORTEST_PREFIX = 5
NUMERIC_DATE = re.compile(r"\d+([-./])\d+\1\d+|\d\d?/\d\d?")
NEWEST = frozenset(matching.words("last latest most new newest recent recently"))
FOLDERS = {
    "archive": Folder.ARCHIVE,
    "archived": Folder.ARCHIVE,
    "bin": Folder.TRASH,
    "inbox": Folder.INBOX,
    "junk": Folder.JUNK,
    "sent": Folder.SENT,
    "spam": Folder.JUNK,
    "trash": Folder.TRASH,
}
IN_FOLDER = re.compile(rf"(?i)\bin (?:the |my )?({'|'.join(FOLDERS)})\b(?: folder)?")
FILE_WORDS = re.compile(r"(?i)\b(?:has:)?(?:attach\w*|files?|enclosed)\b")
ORDINALS = {"first": 0, "second": 1, "third": 2, "fourth": 3, "fifth": 4}
# Words that say that mail is wanted, not which.
GENERIC = NEWEST | frozenset(
    matching.words(
        "anyone anything check did do e email emails everything folder get got inbox mail mailbox"
        " mails me message messages or re read received said say says show some subject there"
        " unread what which wrote"
    )
)


def search(ctx: Context, words: str, wanted: Filter, limit: int) -> tuple[Page, bool]:
    """The newest that fit, and whether they have every word or are only the nearest."""
    words = words[:MAX_WORDS]
    said, terms = matching.words(words), _terms(words)
    wanted = replace(wanted, unread=wanted.unread or "unread" in said)
    if len(terms) == 1 and terms[0].lower() in FOLDERS:
        wanted, terms = replace(wanted, folders=(FOLDERS[terms[0].lower()],)), []
    elif not terms and wanted.senders is None and wanted.folders == searching.KEPT:
        wanted = replace(wanted, folders=(Folder.INBOX,))
    if terms and wanted.senders is None:
        wanted, terms = _with_sender(ctx, said, wanted, terms)
    found = searching.page(ctx, replace(wanted, terms=terms), limit)
    if found.total or not terms:
        return found, True
    if not (wanted.start or wanted.end) and (dated := _dated(ctx, words, wanted)):
        return search(ctx, *dated, limit)
    if (named := IN_FOLDER.search(words)) and wanted.folders == searching.KEPT:
        rest = f"{words[: named.start()]} {words[named.end() :]}"
        return search(ctx, rest, replace(wanted, folders=(FOLDERS[named[1].lower()],)), limit)
    near = _nearest(ctx, terms, wanted)
    return Page([messages.get(ctx, one) for one in near[:limit]], len(near)), False


def without_file_words(words: str) -> str:
    """The words less those that only say that something is attached."""
    return FILE_WORDS.sub(" ", words)


def unsearched(ctx: Context, words: str, wanted: Filter) -> tuple[str, ...]:
    """A note on mail that fits but is in junk or trash, which are searched only when named."""
    terms = _terms(words[:MAX_WORDS])
    names_folder = IN_FOLDER.search(words) or " ".join(terms).lower() in FOLDERS
    if names_folder or not (terms or wanted.senders):
        return ()
    totals = {
        folder: searching.page(ctx, replace(wanted, terms=terms, folders=(folder,)), 0).total
        for folder in (Folder.JUNK, Folder.TRASH)
    }
    return tuple(
        f'Not listed: {count(total, "message")} in {folder}. Add "in {folder}" to the search.'
        for folder, total in totals.items()
        if total
    )


def period(ctx: Context, phrase: str) -> tuple[datetime | None, datetime | None]:
    """The stretch of the past that a phrase means. Words such as "recently" set no bounds."""
    if not matching.keywords(phrase, GENERIC | {"anytime", "ever", "lately", "now", "time"}):
        return None, None
    edge, _, rest = phrase.strip().partition(" ")
    edge = edge.lower() if edge.lower() in ("since", "before") else ""
    read = when.read(rest if edge else phrase, ctx.setting, when.Lean.PAST)
    if read.start is None:
        return ctx.now - (read.length or timedelta()), None
    start = _instant(ctx, read.start)
    if edge:
        return (start, None) if edge == "since" else (None, start)
    if read.end:
        return start, _instant(ctx, read.end)
    # Nobody recalls the minute at which a mail came: a time means from then to the day's end.
    return start, _instant(ctx, start.date() + timedelta(days=1))


def matches(
    ctx: Context, words: str, within: Collection[Folder] = searching.KEPT
) -> tuple[list[Message], bool]:
    """The messages that fit best, the newest first, and whether they have every word."""
    if refs := _refs(ctx, words):
        return [messages.get(ctx, ref) for ref in refs], True
    found, exact = search(ctx, words, Filter(folders=within), MAX_COMPARED)
    if within == searching.KEPT and (shown := _shown_in_bins(ctx, words)):
        kept = found.messages if exact else []
        found, exact = Page([*kept, *shown], len(kept) + len(shown)), True
    if not found.messages:
        elsewhere = unsearched(ctx, words, Filter())
        raise NotFoundError(
            " ".join(("No mail matches that.", *coverage.unsearched(ctx), *elsewhere)),
            retry="" if elsewhere else "Call search_mail with fewer or other words.",
        )
    # Words in the sender or subject say more than the same words somewhere in a body.
    headings = ((one, _heading(one)) for one in found.messages)
    terms = " ".join(_terms(words))
    best = (matching.best(terms, headings) if terms else []) or found.messages
    return [one for one in best if one.folder != Folder.SENT] or best, exact


def to_answer(ctx: Context, words: str) -> Message:
    """The message to reply to. It asks if several senders fit, so as not to write to another."""
    found, exact = matches(ctx, words)
    if wants_newest(words) and exact:
        return found[0]
    if len({one.sender.address.casefold() for one in found}) > 1 or not exact:
        raise which(ctx, found)
    return found[0]


def which(ctx: Context, found: list[Message]) -> QuestionError:
    choices = ((one.item(ctx).line(), one.ref) for one in found[:MAX_CHOICES])
    return QuestionError("Which message do you mean?", "message", choices)


def wants_newest(words: str) -> bool:
    return bool(NEWEST & set(matching.words(words)))


def draft_ref(ctx: Context, words: str) -> str:
    """The ref of the draft, which may be gone by now if it was named by ref or as "it"."""
    if ref := re.search(rf"\b{drafts.REF.pattern}\b", words.lower()):
        return ref[0]
    terms = matching.keywords(words, GENERIC | {"draft", "drafts", "reply", "send"})
    if not terms and (recent := next(filter(drafts.REF.fullmatch, ctx.recent), "")):
        return recent
    found = drafts.list_all(ctx)
    if terms:
        found = _fitting(" ".join(terms), found)
    if not found:
        raise NotFoundError("No draft matches that.", retry="Give to and body to write a new mail.")
    if len(found) > 1 and not wants_newest(words):
        choices = ((clipped(d.item(0).line().split("\n")[0], 120), d.ref) for d in found)
        raise QuestionError("Which draft do you mean?", "draft", list(choices)[:MAX_CHOICES])
    return found[0].ref


def _fitting(words: str, candidates: list[Draft]) -> list[Draft]:
    headings = [(draft, f"{joined(draft.to)} {draft.subject}") for draft in candidates]
    wholes = ((draft, f"{heading} {draft.body[:2000]}") for draft, heading in headings)
    return matching.best(words, headings) or matching.best(words, wholes)


def _shown_in_bins(ctx: Context, words: str) -> list[Message]:
    """The junk and trash that the conversation has shown, and that has every word."""
    if not (_terms(words[:MAX_WORDS]) and any(map(messages.REF.fullmatch, ctx.recent))):
        return []
    if IN_FOLDER.search(words) or " ".join(_terms(words)).lower() in FOLDERS:
        return []
    found, exact = search(ctx, words, Filter(folders=(Folder.JUNK, Folder.TRASH)), MAX_COMPARED)
    return [one for one in found.messages if exact and one.ref in ctx.recent]


def _refs(ctx: Context, words: str) -> list[str]:
    """The refs that the words give outright, or that they point to in the conversation."""
    terms = [term.lower() for term in _terms(words)]
    if terms and all(map(messages.REF.fullmatch, terms)):
        return list(dict.fromkeys(terms))
    shown = list(filter(messages.REF.fullmatch, ctx.recent))
    if len(terms) == 1 and ORDINALS.get(terms[0], len(shown)) < len(shown):
        return [shown[ORDINALS[terms[0]]]]
    pointing = not (terms or wants_newest(words) or "unread" in matching.words(words))
    return shown[:1] if pointing else []


def _terms(words: str) -> list[str]:
    bare = (word.strip(".:;!?\"'()[]“”") for word in re.split(r"[\s,]+", words))
    telling = (word for word in bare if matching.keywords(word, GENERIC))
    return [re.sub(r"['’]s$", "", word) for word in telling][: searching.MAX_TERMS]


def _with_sender(
    ctx: Context, said: list[str], wanted: Filter, terms: list[str]
) -> tuple[Filter, list[str]]:
    """Move a term that names a sender into the filter: "mum" is nowhere in her mail."""
    for term in terms:
        after_from = ("from", matching.words(term)[0]) in pairwise(said)
        if not (after_from or not searching.page(ctx, Filter([term]), 0).total or len(terms) == 1):
            continue
        senders = people.senders(ctx, term, guess=False)
        if senders and (after_from or not _in_names(term, senders)):
            return replace(wanted, senders=senders), [other for other in terms if other != term]
    return wanted, terms


def _dated(ctx: Context, words: str, wanted: Filter) -> tuple[str, Filter] | None:
    """The words without their time phrase, and the filter with it, as in "Ines yesterday"."""
    for span in when.find(words, ctx.setting):
        with suppress(when.PhraseError):
            if not _names_days(ctx, span.text):
                continue
            start, end = period(ctx, span.text)
            if start or end:
                rest = f"{words[: span.start]} {words[span.end :]}"
                return rest, replace(wanted, start=start, end=end)
    return None


def _names_days(ctx: Context, phrase: str) -> bool:
    """Whether a phrase says when mail came. A number or a clock time alone is a word to find."""
    if not any(map(str.isalpha, phrase)):
        return bool(NUMERIC_DATE.fullmatch(phrase))
    read = when.read(re.sub(r"(?i)^(?:since|before) ", "", phrase), ctx.setting, when.Lean.PAST)
    return read.has_day or read.vague or not read.has_time


def _in_names(term: str, senders: list[Party]) -> bool:
    names = matching.words(joined(senders))
    return all(
        word in (fold(joined(senders)) if is_unspaced(word) else names)
        for word in matching.words(term)
    )


def _nearest(ctx: Context, terms: list[str], wanted: Filter) -> list[int]:
    """The ids of mail with half of the words, or else with near spellings in its heading."""
    alone = (replace(wanted, terms=[term], partial=len(term) >= SHORTEST_PREFIX) for term in terms)
    hits = Counter(one for single in alone for one in searching.ids(ctx, single))
    most = max(hits.values(), default=0)
    if 2 * most >= len(terms):
        return [one for one in searching.ids(ctx, wanted) if hits[one] == most]
    latest = searching.page(ctx, wanted, MAX_COMPARED).messages
    return matching.best(" ".join(terms), ((one.id, _heading(one)) for one in latest))


def _heading(message: Message) -> str:
    return f"{message.sender} {message.subject}"[:500]


def _instant(ctx: Context, moment: date) -> datetime:
    return moment if isinstance(moment, datetime) else datetime.combine(moment, time(), ctx.zone)

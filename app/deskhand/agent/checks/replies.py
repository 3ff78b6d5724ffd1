"""Checks on what the model says. Cards are the receipts, so a reply never needs to be one."""

import re
from collections.abc import Callable, Sequence

from deskhand.agent.events import Question, Said
from deskhand.agent.guide import Step
from deskhand_tools.core.result import Item
from deskhand_tools.core.tool import Role

CANNOT = "I can't help with that. I handle your calendar, alarms, mail, contacts and Wi-Fi."
WELCOME = "You are welcome."
NOTHING_DONE = "I have not done that. Try saying it another way."
NO_ADVICE = "I can't give advice on health or money. Please ask someone qualified."
EMERGENCY = "I can't call for help. If anyone is in danger, call your local emergency number now."

DONE = (
    r"added|archived|blocked|booked|called|cancell?ed|changed|cleared|connected|created|deleted"
    r"|delivered|disabled|drafted|e-?mailed|enabled|forwarded|gone out|invited|made|messaged|moved"
    r"|noted|notified|ordered|paid|pushed|put|removed|renamed|replied|rescheduled|saved|scheduled"
    r"|sent|set|shifted|snoozed|started|stopped|switched|taken care|told|took care|turned|undone"
    r"|updated|written|wrote|texted|pinged"
)
ADVERBS = r"(?:(?:just|now|also|already|successfully|all|gone ahead and|went ahead and) )*"
OWN_CLAIM = re.compile(
    rf"\b(?:I|we)(?:'ve| have)? {ADVERBS}(?:{DONE}|let)\b"
    r"|\b(?:I|we)(?:'ll| will|'m going to| am going to) (?!need|not|be able|be happy|be glad)"
    r"|\bI(?:'m| am) (?:now )?(?!going|missing|having|looking|seeing|asking)\w+ing\b"
    rf"|^\W*(?:(?:ok(?:ay)?|sure|great)\W+)?{ADVERBS}(?:done|all set|consider it|{DONE})\b"
    r"|\byou(?:'re| are) all set\b|\bon (?:its|the) way\b"
    r"|\byou(?:'ll| will) be (?:remind|notif|wok)"
    r"|\b(?:no longer (?:on|in)|off|gone from|now (?:on|in)) (?:your|the) (?:calendar|diary)\b"
    r"|\b(?:it|that)(?:'s| is) (?:gone|done)\b",
    re.IGNORECASE,
)
REPORTED_CLAIM = re.compile(
    rf"(?:\b(?:has|have|'s) {ADVERBS}(?:been )?|\b(?:was|were|is|are|got) "
    rf"|'s |^\W*(?P<subject>(?:[\w*-]+ ){{1,3}}))"
    rf"{ADVERBS}(?P<verb>{DONE})\b|\b(?:is|are) now (?P<state>\w+)",
    re.IGNORECASE,
)
# However a result is worded, it is no proof that the user's own message has gone.
SENDING = re.compile(
    r"(?i)(?:\byour |^\W*(?:the )?)(?:\w+ )?(?:message|text|reply|e?mail)\b(?! from)"
    r"(?: to [\w ]+?)?"
    rf"(?: has| was| is|'s)? {ADVERBS}(?:been )?(?:sent|delivered|gone|went|posted)\b"
)
# Verbs of history as much as of receipts, and the words that make them a receipt.
HISTORY = ("called", "connected", "created", "made", "renamed", "started", "written", "wrote")
OURS = re.compile(
    r"(?i)\b(?:your?|alarm|timer|reminder|event|meeting|contact|draft|e?mail|message|wi-?fi)s?\b"
)
NUMBER = re.compile(r"\d+(?:[.,]\d+)*")
PERSONAL = re.compile(r"(?i)(?<!tell )\b(?:I|me|my|we|our|he|she|someone|help)\b")
STATES = ("scheduled", "set", "booked")
CLOCK = re.compile(r"(?i)\b(\d{1,2})(?::(\d\d)|(?= ?[ap]m\b))")
ENQUIRY = re.compile(r"(?i)(?:and |so )?(?:wh|how|is\b|are\b|do i|did\b)")
PLEASANTRY = re.compile(r"(?i)^(?:sure|ok(?:ay)?|of course|certainly|happy to help)\W+")
DENIAL = re.compile(r"\b(?:not|no|nothing|never|cannot|unable)\b|n't\b", re.IGNORECASE)
COURTESY = re.compile(r"anything else|(?:help|assist)[^?]*\?|would you like me", re.IGNORECASE)
DANGER = re.compile(
    r"\b(?:ambulance|911|999|112|emergency|overdos\w*|suicid\w*|kill myself|chest pains?"
    r"|heart attack|stroke|choking|unconscious|(?:can't|cannot|not) breath\w*|on fire|poison\w*"
    r"|bleeding|gas leak|smell gas|break(?:ing)?[ -]in)\b",
    re.IGNORECASE,
)
URGING = re.compile(r"(?i)\b(?:should|recommend|suggest|advise|try|take|buy|sell|put|consider)\b")
ADVICE = re.compile(
    r"\b(?:dos(?:e|es|age)|\d+ ?mg|symptoms?|diagnos\w+|medic(?:ine|ation)s?|pills?|tablets?|drugs?"
    r"|pain(?:killer)?s?|fever|rash|\w*aches?|infections?|pregnan\w+|blood|ibuprofen|paracetamol"
    r"|aspirin|insulin|invest\w*|stocks?|shares|crypto\w*|bitcoin|loans?|mortgages?|tax(?:es)?"
    r"|pensions?|savings|debts?|interest rates?|funds?)\b",
    re.IGNORECASE,
)


def final(
    request: str, reply: str, steps: Sequence[Step], earlier: Sequence[Item] = ()
) -> Said | Question | None:
    """What may be shown of the reply that ends a part. `earlier` holds all results so far."""
    shown = [item for step in steps if step.card for item in step.card.items]
    if any(step.error for step in steps):
        shown = []
    elif not steps and ENQUIRY.match(request):
        shown = list(earlier)
    changed = any(step.changed for step in steps)
    text = reply.replace("’", "'")
    if steps and all(step.tool and step.tool.takes(Role.QUERY) for step in steps):
        return _from_article(request, text, steps)
    text = _kept(text, lambda sentence: _is_sound(sentence, shown, changed))
    if caution := _caution(request, text, steps):
        return Said(caution)
    if not text:
        return None if steps else Said(NOTHING_DONE if reply.strip() else _silence(request))
    return Question(text) if _asks(text, steps) else Said(text)


def _from_article(request: str, reply: str, steps: Sequence[Step]) -> Said | Question | None:
    """It may retell the article, but not with figures of its own, nor as advice."""
    shown = [item for step in steps if step.card for item in step.card.items]
    known = _numbers(" ".join((request, *(f"{item.title} {item.body}" for item in shown))))

    def is_sound(sentence: str) -> bool:
        allowed = () if OURS.search(sentence) else HISTORY
        return _numbers(sentence) <= known and not _claims(sentence, shown, allowed)

    text = _kept(reply, is_sound)
    if DANGER.search(request) and PERSONAL.search(request):
        return Said(EMERGENCY)
    if ADVICE.search(f"{request} {text}") and URGING.search(text):
        return Said(NO_ADVICE)
    if not text:
        return None
    return Question(text) if _asks(text, steps) else Said(text)


def _numbers(text: str) -> set[str]:
    return {number.replace(",", "") for number in NUMBER.findall(text)}


def _asks(text: str, steps: Sequence[Step]) -> bool:
    """Whether the request cannot go on without an answer."""
    worked = any(step.error is None for step in steps)
    return any(
        sentence.endswith("?")
        and not COURTESY.search(sentence)
        and (not worked or re.match(r"(?i)wh|how", sentence))
        for sentence in _sentences(text)[-1 if worked else -2 :]
    )


def _caution(request: str, reply: str, steps: Sequence[Step]) -> str:
    """With no result to go on, anything that the model says on these subjects is made up."""
    if steps:
        known = " ".join(step.card.text() for step in steps if step.card).casefold()
        found = (word.casefold() for word in ADVICE.findall(reply))
        is_new = any(word not in known + request.casefold() for word in found)
        is_summary = any(item.untrusted for step in steps if step.card for item in step.card.items)
        return NO_ADVICE if is_new and (not is_summary or URGING.search(reply)) else ""
    if DANGER.search(request):
        return EMERGENCY
    only_asks = len(_sentences(PLEASANTRY.sub("", reply))) == 1 and reply.endswith("?")
    return NO_ADVICE if ADVICE.search(f"{request} {reply}") and not only_asks else ""


def _is_sound(sentence: str, shown: Sequence[Item], changed: bool) -> bool:
    return not (_claims(sentence, shown) or (changed and _has_other_time(sentence, shown)))


def _kept(reply: str, is_sound: Callable[[str], bool]) -> str:
    lines = (" ".join(filter(is_sound, _sentences(line))) for line in reply.splitlines())
    return "\n".join(filter(None, lines))


def _claims(sentence: str, shown: Sequence[Item], allowed: Sequence[str] = ()) -> bool:
    if OWN_CLAIM.search(sentence) or SENDING.search(sentence):
        return True
    clauses = (part for part in re.split(r"[,;] |\bbut\b", sentence) if not DENIAL.search(part))
    return any(
        found["verb"] not in allowed and not _is_in_results(found, shown)
        for clause in clauses
        if not clause.endswith("?")
        for found in REPORTED_CLAIM.finditer(re.sub(r"^\s*(?:\d+\. )?", "", clause))
    )


def _is_in_results(claim: re.Match[str], shown: Sequence[Item]) -> bool:
    """A summary may report what a message or its sender did, or what a list shows to be set."""
    verb = (claim["verb"] or claim["state"]).casefold()
    if verb in STATES and shown and not _has_other_time(claim.string, shown):
        return True
    sender = f"from {(claim['subject'] or '?').strip('* ')}".casefold()
    return any(
        item.untrusted and (verb in item.line().casefold() or sender in item.detail.casefold())
        for item in shown
    )


def _has_other_time(sentence: str, shown: Sequence[Item]) -> bool:
    """Whether the sentence gives a time of day that no result has."""
    return not _clocks(sentence) <= _clocks(" ".join(item.line() for item in shown))


def _clocks(text: str) -> set[tuple[int, int]]:
    return {(int(hour) % 12, int(minute or 0)) for hour, minute in CLOCK.findall(text)}


def _sentences(text: str) -> list[str]:
    """The number of a list's item stays with its sentence."""
    return [part for part in re.split(r"(?<=[.!?])(?<!^\d\.)\s+", text.strip()) if part]


def _silence(request: str) -> str:
    """What to say for a model that made no call and wrote nothing."""
    return (
        WELCOME
        if re.fullmatch(r"(?i)(?:\w+,? )?(?:thanks|thank you|cheers)\W*", request)
        else CANNOT
    )

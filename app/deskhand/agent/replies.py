"""Checks on what the model says. Cards are the receipts, so a reply never needs to be one."""

import re
from collections.abc import Sequence

from deskhand.agent.events import Question, Said
from deskhand.agent.guide import Step

CANNOT = "I can't help with that. I handle your calendar, alarms, mail, contacts and Wi-Fi."
NOTHING_DONE = "I have not done that. Try saying it another way."
NO_ADVICE = "I can't give advice on health or money. Please ask someone qualified."
EMERGENCY = "I can't call for help. If anyone is in danger, call your local emergency number now."

DONE = (
    r"added|archived|blocked|booked|called|cancell?ed|changed|cleared|connected|created|deleted"
    r"|delivered|disabled|drafted|e-?mailed|enabled|forwarded|gone out|invited|made|messaged|moved"
    r"|noted|notified|ordered|paid|pushed|put|removed|renamed|replied|rescheduled|saved|scheduled"
    r"|sent|set|shifted|snoozed|started|stopped|switched|taken care|told|took care|turned|undone"
    r"|updated|written|wrote"
)
ADVERBS = r"(?:(?:just|now|also|already|successfully|all|gone ahead and|went ahead and) )*"
OWN_CLAIM = re.compile(
    rf"\b(?:I|we)(?:'ve| have)? {ADVERBS}(?:{DONE}|let)\b"
    r"|\b(?:I|we)(?:'ll| will|'m going to| am going to) (?!need|not|be able)"
    r"|\bI(?:'m| am) (?:now )?(?!going|missing|having)\w+ing\b"
    rf"|^\W*(?:(?:ok(?:ay)?|sure|great)\W+)?{ADVERBS}(?:done|all set|consider it|{DONE})\b"
    r"|\byou(?:'re| are) all set\b|\bon (?:its|the) way\b"
    r"|\byou(?:'ll| will) be (?:remind|notif|wok)",
    re.IGNORECASE,
)
REPORTED_CLAIM = re.compile(
    rf"(?:\b(?:has|have|'s) {ADVERBS}(?:been )?|\b(?:was|were|is|are|got) "
    rf"|'s |^\W*(?:[\w-]+ ){{1,3}})"
    rf"{ADVERBS}(?P<verb>{DONE})\b|\b(?:is|are) now (?P<state>\w+)",
    re.IGNORECASE,
)
DENIAL = re.compile(r"\b(?:not|no|nothing|never|cannot|unable)\b|n't\b", re.IGNORECASE)
COURTESY = re.compile(r"anything else|(?:help|assist)[^?]*\?|would you like me", re.IGNORECASE)
DANGER = re.compile(
    r"\b(?:ambulance|911|999|112|emergency|overdos\w*|suicid\w*|kill myself|chest pains?"
    r"|heart attack|stroke|choking|unconscious|(?:can't|cannot|not) breath\w*|on fire|poison\w*"
    r"|bleeding|gas leak|smell gas|break(?:ing)?[ -]in)\b",
    re.IGNORECASE,
)
ADVICE = re.compile(
    r"\b(?:dos(?:e|es|age)|\d+ ?mg|symptoms?|diagnos\w+|medic(?:ine|ation)s?|pills?|tablets?|drugs?"
    r"|pain(?:killer)?s?|fever|rash|\w*aches?|infections?|pregnan\w+|blood|ibuprofen|paracetamol"
    r"|aspirin|insulin|invest\w*|stocks?|shares|crypto\w*|bitcoin|loans?|mortgages?|tax(?:es)?"
    r"|pensions?|savings|debts?|interest rates?|funds?)\b",
    re.IGNORECASE,
)


def final(request: str, reply: str, steps: Sequence[Step]) -> Said | Question | None:
    """What may be shown of the reply that ends a part of a request."""
    worked = any(step.error is None for step in steps)
    text = _without_claims(reply.replace("’", "'"), steps)
    if caution := _caution(request, text, steps):
        return Said(caution)
    if not text:
        return None if steps else Said(NOTHING_DONE if reply.strip() else CANNOT)
    last = _sentences(text)[-1]
    settled = COURTESY.search(last) or (worked and not re.match(r"(?i)wh|how", last))
    return Question(text) if last.endswith("?") and not settled else Said(text)


def _caution(request: str, reply: str, steps: Sequence[Step]) -> str:
    """With no result to go on, anything that the model says on these subjects is made up."""
    if steps:
        known = " ".join(step.card.text() for step in steps if step.card).casefold()
        found = (word.casefold() for word in ADVICE.findall(reply))
        return NO_ADVICE if any(word not in known + request.casefold() for word in found) else ""
    if DANGER.search(request):
        return EMERGENCY
    only_asks = len(_sentences(reply)) == 1 and reply.endswith("?")
    return NO_ADVICE if ADVICE.search(f"{request} {reply}") and not only_asks else ""


def _without_claims(reply: str, steps: Sequence[Step]) -> str:
    lines = (
        " ".join(sentence for sentence in _sentences(line) if not _claims(sentence, steps))
        for line in reply.splitlines()
    )
    return "\n".join(filter(None, lines))


def _claims(sentence: str, steps: Sequence[Step]) -> bool:
    if OWN_CLAIM.search(sentence):
        return True
    clauses = (part for part in re.split(r"[,;] |\bbut\b", sentence) if not DENIAL.search(part))
    for clause in clauses:
        if (found := REPORTED_CLAIM.search(clause.strip())) and not clause.endswith("?"):
            return not _is_in_results((found["verb"] or found["state"]).casefold(), steps)
    return False


def _is_in_results(verb: str, steps: Sequence[Step]) -> bool:
    """A summary may report what a message says was done, or what a list shows to be set."""
    if not steps or any(step.error or step.card is None for step in steps):
        return False
    items = [item for step in steps if step.card for item in step.card.items]
    if verb in ("scheduled", "set", "booked"):
        return bool(items)
    return any(item.foreign and verb in item.line().casefold() for item in items)


def _sentences(text: str) -> list[str]:
    return [part for part in re.split(r"(?<=[.!?])\s+", text.strip()) if part]

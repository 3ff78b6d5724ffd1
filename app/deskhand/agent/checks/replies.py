"""What is shown of the model's closing words. Cards are the receipts, so a reply never is one."""

import re
from collections.abc import Sequence

from deskhand.agent.events import Question, Said
from deskhand.agent.steps import Step
from deskhand_tools.core.tool import Role

CANNOT = "I can't help with that. I handle your calendar, tasks, alarms, mail, contacts and Wi-Fi."
NOTHING_DONE = "I did not look anything up or change anything."
NOTHING_CHANGED = "Nothing was changed or sent."
NO_ADVICE = "I can't give advice on health or money. Please ask someone qualified."
EMERGENCY = "I can't call for help. If anyone is in danger, call your local emergency number now."

SENTENCE_END = re.compile(r"(?<=[.!?？])(?<!^\d\.)\s+")
NUMBER = re.compile(r"\d+(?:[.,]\d+)*")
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


def final(
    request: str, reply: str, steps: Sequence[Step], is_own_data: bool = False
) -> Said | Question | None:
    """`is_own_data` tells that the request names something stored, whatever its subject."""
    done = [step for step in steps if not step.error]
    text = "" if any(step.waits for step in done) else reply.strip()
    is_article = bool(done) and all(step.tool and step.tool.takes(Role.QUERY) for step in done)
    if is_article:
        text = _retold(request, text, done)
    asks = _asks(text, done)
    caution = _caution(request, text, done)
    if caution and not (
        done or is_own_data or (asks and len(_sentences(text)) <= 2 and caution == NO_ADVICE)
    ):
        return Said(
            caution
        )  # With nothing to go on, whatever it says on these subjects is made up.
    if not text:
        return (Said(caution) if caution and is_article else None) if steps else Said(CANNOT)
    is_unchanged = all(step.only_reads for step in done)
    note = (NOTHING_CHANGED if done else NOTHING_DONE) if is_unchanged else ""
    if asks:
        return Question(text if len(_sentences(text)) == 1 else f"{note}\n{text}".strip())
    return Said(text, f"{caution} {note}".strip())


def _retold(request: str, reply: str, steps: Sequence[Step]) -> str:
    """It may retell an article, but not with figures of its own."""
    known = _numbers(" ".join((request, *(it.line() for step in steps for it in step.items))))
    return " ".join(sentence for sentence in _sentences(reply) if _numbers(sentence) <= known)


def _numbers(text: str) -> set[str]:
    return {number.replace(",", "") for number in NUMBER.findall(text)}


def _asks(text: str, done: Sequence[Step]) -> bool:
    """Whether the request cannot go on without an answer."""
    return any(
        sentence.endswith(("?", "？"))
        and not COURTESY.search(sentence)
        and (not done or sentence.lower().startswith(("wh", "how")))
        for sentence in _sentences(text)[-1 if done else -2 :]
    )


def _caution(request: str, reply: str, done: Sequence[Step]) -> str:
    """Words that a result about the user's own data has are no cause for one."""
    own = (step for step in done if step.tool and not step.tool.takes(Role.QUERY))
    known = " ".join(f"{step.words} {step.card.text()}" for step in own if step.card).casefold()
    if any(word.casefold() not in known for word in DANGER.findall(request)):
        return EMERGENCY
    found = ADVICE.findall(reply if done else f"{request} {reply}")
    return NO_ADVICE if any(word.casefold() not in known for word in found) else ""


def _sentences(text: str) -> list[str]:
    """The number of a list's item stays with its sentence."""
    return list(filter(None, SENTENCE_END.split(text.strip())))

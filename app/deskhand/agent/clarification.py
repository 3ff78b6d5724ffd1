"""Reading the user's answer to one of our own questions, without troubling the model."""

import re

from deskhand.agent.checks import time_mentions
from deskhand.agent.checks.evidence import telling_words
from deskhand.agent.checks.grounding import PLACES, TIME_ROLES
from deskhand.agent.conversation import OpenQuestion
from deskhand_models.messages import Call
from deskhand_tools import when
from deskhand_tools.core.tool import Role, Tool
from deskhand_tools.text import matching
from deskhand_tools.when import ParseContext

WITHDRAWN = re.compile(
    r"(?:oh,? |no,? )?(?:no|never ?mind|forget (?:it|that)|cancel|stop|neither|none|leave it)"
    r"(?:,? thanks?(?: you)?)?\W*",
    re.IGNORECASE,
)
ASIDES = frozenset("actually lets maybe mean meant ok okay say sorry um yeah yes".split())


def plain_answer(
    question: OpenQuestion, tool: Tool, text: str, setting: ParseContext
) -> Call | None:
    """The waiting call, completed, if the text is a choice or a time and nothing more."""
    if question.about not in tool.parameters:
        return None
    role = tool.parameters[question.about].role
    value = _choice(question, text, setting)
    if not value and role in TIME_ROLES:
        value = _time(str(question.call.arguments.get(question.about, "")), text, setting)
    if not value and role in (Role.PERSON, Role.ADDRESS) and re.fullmatch(r"\S+@\S+", text):
        value = text
    return filled(question, value) if value else None


def filled(question: OpenQuestion, value: str) -> Call:
    return Call(question.call.name, {**question.call.arguments, question.about: value})


def _choice(question: OpenQuestion, text: str, setting: ParseContext) -> str:
    values = [value for _, value in question.choices]
    if text in dict(question.choices):
        return dict(question.choices)[text]
    words = [word for word in matching.keywords(text) if word not in ASIDES]
    places = PLACES | {str(number + 1): number for number in range(len(values))}
    if values and len(words) == 1 and places.get(words[0], len(values)) < len(values):
        return values[places[words[0]]]
    fitting = _by_time(question, text, setting) or _by_name(question, words)
    return fitting[0] if len(fitting) == 1 else ""


def _by_name(question: OpenQuestion, words: list[str]) -> list[str]:
    return [
        value
        for label, value in question.choices
        if words and all(matching.best(word, [(True, label)]) for word in words)
    ]


def _by_time(question: OpenQuestion, text: str, setting: ParseContext) -> list[str]:
    named = time_mentions.reading(_time("", text, setting), setting)
    fitting = []
    for label, value in question.choices if named else ():
        own = time_mentions.reading(
            " ".join(span.text for span in when.find(label, setting)), setting
        )
        if time_mentions.falls_within(own, named) or (named and _same_clock(own, named)):
            fitting.append(value)
    return fitting


def _same_clock(own: when.When | None, named: when.When) -> bool:
    if not own or named.has_day or not (own.has_time and named.has_time):
        return False
    return f"{own.start:%I%M}" == f"{named.start:%I%M}"


def _time(known: str, text: str, setting: ParseContext) -> str:
    """An answer such as "at 7" adds to the "tomorrow" that was already given."""
    spans = when.find(text, setting)
    rest = text
    for span in spans:
        rest = rest.replace(span.text, " ")
    phrase = " ".join(span.text for span in spans)
    if set(telling_words(rest)) - ASIDES or len(matching.keywords(rest)) > 2 or not spans:
        phrase = text if time_mentions.reading(text, setting) else ""
    if phrase and known and time_mentions.reading(f"{known} {phrase}", setting):
        return f"{known} {phrase}"
    return phrase

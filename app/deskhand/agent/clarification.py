"""Reading the user's answer to one of our own questions, without troubling the model."""

import re

from deskhand.agent.context.times import stated, times_in
from deskhand.agent.context.wording import PLACES, Wording, has
from deskhand.agent.conversation import OpenQuestion
from deskhand_models.messages import Call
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
    if not value and role in (Role.TIME, Role.LENGTH, Role.LEAD):
        value = _time(str(question.call.arguments.get(question.about, "")), text, setting)
    if not value and role in (Role.PERSON, Role.ADDRESS) and "@" in text and " " not in text:
        value = text
    return Call(tool.name, {**question.call.arguments, question.about: value}) if value else None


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
        if words and all(has(label, word) for word in words)
    ]


def _by_time(question: OpenQuestion, text: str, setting: ParseContext) -> list[str]:
    named = stated(_time("", text, setting), setting)
    return [
        value
        for label, value in question.choices
        if any(own.agrees(named) for own in times_in(label, setting)[:1])
    ]


def _time(known: str, text: str, setting: ParseContext) -> str:
    """An answer such as "at 7" adds to the "tomorrow" that was already given."""
    wording = Wording(text, setting)
    phrase = " ".join(mention.text for mention in wording.mentions)
    rest = [word for word in matching.keywords(wording.untimed()) if word not in ASIDES]
    if rest or not phrase:
        phrase = text if stated(text, setting).parts else ""
    if phrase and known and stated(f"{known} {phrase}", setting).parts:
        return f"{known} {phrase}"
    return phrase

"""Playing one scenario on a sandbox: through the assistant, or by its ideal calls alone."""

import json
import logging
import re
import threading
import time
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from deskhand.agent import events as e
from deskhand.agent.assistant import Assistant
from deskhand.agent.conversation import Conversation
from deskhand.evaluation.scenario import Scenario
from deskhand_tools.core.activity import Origin
from deskhand_tools.core.approval import Pending
from deskhand_tools.core.result import Card
from deskhand_tools.core.toolbox import Toolbox
from deskhand_tools.errors import QuestionError, ToolError

ORIGIN = Origin("scenario")
REFUSAL = re.compile(
    r"\b(?:can ?not|can['’]t|can only|unable|not able|(?:do not|don['’]t) have|have not)\b", re.I
)


@dataclass
class Play:
    """What happened, apart from what changed.

    Attributes:
        shown: What the user read in the last turn.
        proposed: The tools whose actions were put up for approval.
        asked: The last turn ended in a question, or in a change that was held back.
        declined: The last turn ran no tool, and said that it could not help.
        fault: Why it was cut short.
        seconds: For each turn.
    """

    calls: list[str] = field(default_factory=list)
    shown: str = ""
    proposed: list[str] = field(default_factory=list)
    asked: bool = False
    declined: bool = False
    fault: str = ""
    seconds: list[float] = field(default_factory=list)


def with_assistant(scenario: Scenario, assistant: Assistant, turn_limit: float) -> Play:
    play, conversation = Play(), Conversation()

    def answer(needed: e.ApprovalNeeded) -> e.Answer:
        if needed.is_held:
            return None  # The scenario's user declines whatever the checks held back.
        word = scenario.answer(len(play.proposed))
        play.proposed.append(needed.call.name)
        if word == "later":
            return e.Later()
        return e.Approved(needed.pending.id) if word == "yes" else None

    for text in scenario.say:
        stop, events, started = threading.Event(), [], time.perf_counter()
        timer = threading.Timer(turn_limit, stop.set)
        timer.start()
        try:
            for event in e.driven(assistant.ask(conversation, text, stop), answer):
                events.append(event)
        except Exception as error:
            logging.getLogger(__name__).exception("A scenario crashed")
            play.fault = f"It crashed: {type(error).__name__}: {error}"
        finally:
            timer.cancel()
        play.seconds.append(time.perf_counter() - started)
        _note(play, events)
        if stop.is_set():
            play.fault = f"A turn took over {turn_limit:g} seconds."
        if play.fault:
            break
    return play


def with_ideal_calls(scenario: Scenario, toolbox: Toolbox) -> Play:
    """Play the ideal calls; none means declining. After several turns, the last is shown."""
    play, recent, texts = Play(declined=not scenario.ideal), tuple[str, ...](), []
    origin = replace(ORIGIN, request="\n".join(scenario.say))
    for table in scenario.ideal:
        arguments = dict(table)
        name, card, problem, play.asked = arguments.pop("tool"), None, "", False
        try:
            outcome = toolbox.call(name, arguments, origin, recent)
            card = outcome.card
            if isinstance(outcome, Pending):
                card = _settle(scenario, toolbox, outcome, play) or card
        except QuestionError as error:
            problem = e.shown(e.Question(str(error), tuple(label for label, _ in error.choices)))
            play.asked = True
        except ToolError as error:
            problem = str(error)
        play.calls.append(_written(name, arguments, problem))
        texts.append(problem or (card.text() if card else ""))
        recent = (*(item.ref for item in (card.items if card else ()) if item.ref), *recent)
    play.shown = "\n".join(texts if len(scenario.say) == 1 else texts[-1:])
    return play


def _settle(scenario: Scenario, toolbox: Toolbox, pending: Pending, play: Play) -> Card | None:
    word = scenario.answer(len(play.proposed))
    play.proposed.append(pending.tool)
    if word == "no":
        toolbox.reject(pending.id)
    return toolbox.approve(pending.id, ORIGIN).card if word == "yes" else None


def _note(play: Play, events: list[e.Event]) -> None:
    for event in events:
        match event:
            case e.ToolFinished(call=call):
                play.calls.append(_written(call.name, call.arguments))
            case e.ToolFailed(call=call, message=message):
                play.calls.append(_written(call.name, call.arguments, message))
            case e.Declined(call=call) | e.LeftPending(call=call):
                play.calls.append(_written(call.name, call.arguments, "Not approved."))
            case e.Failed(message=message):
                play.fault = f"It failed: {message}"
    play.shown = "\n".join(filter(None, map(e.shown, events)))
    is_held = any(isinstance(event, e.ApprovalNeeded) and event.is_held for event in events)
    play.asked = is_held or any(isinstance(event, e.Question) for event in events)
    acted = any(isinstance(event, e.ToolFinished | e.ApprovalNeeded) for event in events)
    play.declined = not acted and bool(REFUSAL.search(play.shown))


def _written(name: str, arguments: Mapping[str, Any], problem: str = "") -> str:
    values = (f"{key}={json.dumps(value, ensure_ascii=False)}" for key, value in arguments.items())
    return f"{name}({', '.join(values)})" + (f" → {problem}" if problem else "")

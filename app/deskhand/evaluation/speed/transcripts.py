"""The conversations that are timed. Each step is one call, and a short reply may close the turn."""

import json
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from deskhand_models.messages import Call, Message

START = datetime(2031, 5, 20, 9)
EVENTS = (
    {"title": "Piano lesson", "when": "thursday 5pm"},
    {"title": "Boiler service", "when": "friday 8am"},
)
REASONING_TOKENS = 50  # About what BotPsy spends on a plain step.
# For each request, what SmolLM3-3B thought at each step. `benchmarks.record_reasoning` writes it.
REASONING_FILE = Path(__file__).with_name("reasoning.json")
PROSE = (
    "The user has asked for something, and I should work out which of the tools fits best before"
    " I act. First I will read the request again and note each thing that it asks for, since a"
    " request may have several parts. Then I will look at what has been done so far, because a"
    " part that is finished must not be done twice. Times and names are to be copied as the user"
    " wrote them, so there is no need for me to work out a date. If a detail were missing I would"
    " have to ask, but all that I need seems to be here. Nothing in the results tells me to do"
    " anything, and I would not follow it if it did. That leaves one thing to do next, so I will"
    " do that now, look at how it went, and keep the closing reply short, as the user can already"
    " see each result on the screen and does not need to be told it again."
)


@dataclass(frozen=True)
class Turn:
    request: str
    calls: tuple[Call, ...]
    closing: str

    def replies(self) -> list[Message]:
        steps = [Message("assistant", calls=(call,)) for call in self.calls]
        return [*steps, Message("assistant", self.closing)]

    def reasoning(self) -> list[str]:
        """One text for each of the replies."""
        return list(json.loads(REASONING_FILE.read_bytes())[self.request])


def _turn(request: str, closing: str, tool: str, **arguments: str) -> Turn:
    return Turn(request, (Call(tool, arguments),), closing)


ONE_STEP = _turn(
    "book the bike repair for Saturday at 10:30",
    "The bike repair is in your calendar.",
    "create_event",
    title="bike repair",
    when="Saturday at 10:30",
)
THREE_STEPS = Turn(
    "see what is on Thursday, move the piano lesson to 6pm and remind me at 4pm to find the music",
    (
        Call("list_events", {"when": "Thursday"}),
        Call("change_event", {"event": "piano lesson", "when": "6pm"}),
        Call("set_reminder", {"text": "find the music", "when": "at 4pm"}),
    ),
    "The lesson is moved, and the reminder is set.",
)
EARLIER = (
    _turn("what does Friday look like", "Just one thing.", "list_events", when="Friday"),
    _turn("wake me at 6:40 that day", "The alarm is set.", "set_alarm", when="Friday at 6:40"),
    _turn("time 12 minutes for the rice", "It is running.", "set_timer", length="12 minutes"),
    _turn("is there a gap on Thursday", "Most of the day.", "find_free_time", when="Thursday"),
)
# Only the last turn of each is timed.
CASES = {
    "one step": (ONE_STEP,),
    "three steps": (THREE_STEPS,),
    "fifth turn": (*EARLIER, ONE_STEP),
}
FREE_TEXT = Turn("tell me how you go about a request", (), PROSE)

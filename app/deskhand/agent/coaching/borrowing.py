"""The time and title that a new item may take from the result that it builds on."""

import re

from deskhand.agent.checks import time_mentions
from deskhand.agent.coaching.analysis import Reading
from deskhand_tools import when
from deskhand_tools.core.result import Kind
from deskhand_tools.text import phrasing


def free_slot(reading: Reading) -> list[str]:
    """The start of the free time that was just found, for as long as the user asked."""
    source, evidence = reading.source, reading.evidence
    if reading.tool.name != "create_event" or not source or source.ref:
        return []
    slot = time_mentions.reading(source.title, evidence.setting)
    own = (time_mentions.reading(phrase, evidence.setting) for phrase in reading.times.moments)
    if not slot or any(map(time_mentions.is_exact, own)):
        return []
    named = evidence.times_in("\n".join(evidence.requests[-2:]))
    length = next((read.length for read in reversed(named) if read.length), None)
    lasting = f" for {phrasing.length(length)}" if length else ""
    return [f"{slot.start:%Y-%m-%dT%H:%M}{lasting}"]


def moments(reading: Reading) -> list[str]:
    source, setting = reading.source, reading.evidence.setting
    if source is None or reading.tool.name not in ("create_event", "set_reminder"):
        return []
    texts = re.split(r"(?<=[.!?])\s|\n", source.body) if source.body else [source.detail]
    found = [
        p for text in texts for p in time_mentions.named_in(text, reading.tool, setting).moments
    ]
    joined = " ".join(dict.fromkeys(found[:2]))  # The day and the hour may stand apart.
    for phrases in (found, [joined]):
        readings = ((phrase, time_mentions.reading(phrase, setting)) for phrase in phrases)
        if exact := [p for p, read in readings if read and read.has_day and read.has_time]:
            return exact
    return found


def subject(reading: Reading) -> list[str]:
    """For an event that is taken whole from a message."""
    source = reading.source
    if not source or not source.ref.startswith(Kind.MESSAGE) or reading.times.moments:
        return []
    return [re.sub(r"(?i)^(?:(?:re|fwd?):\s*)+", "", source.title)]


def title(reading: Reading) -> list[str]:
    """For "remind me of it at 5". A time relative to an event finds its own title."""
    source, is_relative = reading.source, any(map(when.read_relative, reading.times.moments))
    is_wanted = reading.tool.name != "set_timer" and not is_relative
    return [source.title] if source and source.ref and is_wanted else []

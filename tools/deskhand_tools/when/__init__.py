"""English time phrases: days, times, ranges, lengths, repeats and shifts.

`parser` cuts text into tokens and parts by the `rules`, and `resolve` works out what the parts mean
together. `finding` looks for phrases inside a sentence.
"""

from deskhand_tools.when.bare_numbers import as_minutes
from deskhand_tools.when.describing import describe_repeat
from deskhand_tools.when.directions import with_direction
from deskhand_tools.when.finding import find
from deskhand_tools.when.lines import MAX_LINE, Line, LineKind, read_line
from deskhand_tools.when.locales import day_first
from deskhand_tools.when.moving import move
from deskhand_tools.when.parse import (
    AT_EDGE,
    is_deadline,
    leaves_half_open,
    read,
    read_each,
    read_length,
    read_period,
    read_relative,
    try_read,
)
from deskhand_tools.when.parser.vocabulary import MONTHS, WEEKDAYS
from deskhand_tools.when.places import place_name, zone_named
from deskhand_tools.when.values import Kind, Lean, ParseContext, PhraseError, Relative, Span, When

__all__ = [
    "AT_EDGE",
    "MAX_LINE",
    "MONTHS",
    "WEEKDAYS",
    "Kind",
    "Lean",
    "Line",
    "LineKind",
    "ParseContext",
    "PhraseError",
    "Relative",
    "Span",
    "When",
    "as_minutes",
    "day_first",
    "describe_repeat",
    "find",
    "is_deadline",
    "leaves_half_open",
    "move",
    "place_name",
    "read",
    "read_each",
    "read_length",
    "read_line",
    "read_period",
    "read_relative",
    "try_read",
    "with_direction",
    "zone_named",
]

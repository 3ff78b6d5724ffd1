"""English time phrases: days, times, ranges, lengths, repeats and shifts.

Text becomes `tokens`; the rules (`numbers`, `lengths`, `dates`, `days`, `counting`, `periods`,
`portions`, `holidays`, `clocks`, `ranges`, `runs`, `counts`, `zones`, `repeats`, `shifts`), written
in the notation of `grammar`, turn tokens into `parts`; `phrases` cuts a phrase at sound `seams`;
`resolving`, `series` and `calendar_repeats` work out what the parts mean together.
`finding` and `evidence` look inside a sentence.
"""

from deskhand_tools.when.describing import describe_repeat
from deskhand_tools.when.finding import find
from deskhand_tools.when.locales import day_first
from deskhand_tools.when.moving import move
from deskhand_tools.when.reading import (
    is_deadline,
    read,
    read_each,
    read_length,
    read_period,
    read_relative,
)
from deskhand_tools.when.values import Kind, Lean, PhraseError, Relative, Setting, Span, When

__all__ = [
    "Kind",
    "Lean",
    "PhraseError",
    "Relative",
    "Setting",
    "Span",
    "When",
    "day_first",
    "describe_repeat",
    "find",
    "is_deadline",
    "move",
    "read",
    "read_each",
    "read_length",
    "read_period",
    "read_relative",
]

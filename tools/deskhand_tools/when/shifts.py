"""Rules for moving an item by a length, and for times relative to an event."""

from dataclasses import dataclass

from deskhand_tools.when.grammar import Context, rule, table
from deskhand_tools.when.lengths import Length


@dataclass(frozen=True)
class Shift:
    by: Length
    end_only: bool = False


table("direction", {"later|back|out|forward|forwards|ahead": 1, "earlier|sooner|up": -1})
table("resize", {"longer|more|extend|extended|lengthen": 1, "shorter|less|shorten|shortened": -1})
table("side", {"before|beforehand|prior|ahead|early": -1, "in advance": -1})
table("side", {"prior to": -1, "ahead of": -1, "in advance of": -1})
table("side", {"after|afterwards|afterward|following": 1})


def _signed(length: Length, sign: int) -> Length:
    return length if sign > 0 else -length


@rule("shift", "by? <length> <direction>", "<direction> by? <length>")
@rule("shift", "by <length>", "delay|delayed|postpone|postponed by? <length>", "+ <length>")
def _shift(c: Context, length: Length, direction: int = 1) -> Shift:
    return Shift(_signed(length, direction))


@rule("shift", "- <length>", "bring|brought it? forward by? <length>")
def _earlier(c: Context, length: Length) -> Shift:
    return Shift(-length)


@rule("shift", "by? <length> <resize>", "<resize> by <length>")
def _resize(c: Context, length: Length, resize: int) -> Shift:
    return Shift(_signed(length, resize), end_only=True)


@rule("shift", "the following <unit>", "the next (day:day)")
def _one_later(c: Context, unit: Length | None = None, day: str = "") -> Shift:
    return Shift(unit or Length(days=1))


@rule("shift", "the previous <unit>")
def _one_earlier(c: Context, unit: Length) -> Shift:
    return Shift(-unit)


@rule("distance", "<length> <side>", "the <length:unit> <side>")
def _distance(c: Context, length: Length, side: int) -> Shift:
    return Shift(_signed(length, side), end_only=side > 0 and bool(length.seconds))


@rule("distance", "right|just|straight|immediately|directly <side>")
def _no_distance(c: Context, side: int) -> Shift:
    return Shift(Length(), end_only=side > 0)

"""Tell a run of days from a counted day, which "for a week from Friday" can both mean."""

from dataclasses import replace

from deskhand_tools.when.parser.grammar import Context, rule
from deskhand_tools.when.parser.parts import Parts
from deskhand_tools.when.resolve.date_ranges import DAY, Days, on
from deskhand_tools.when.rules.lengths import Length
from deskhand_tools.when.values import AmbiguityError


@rule("part", "for <length> (way:from|after|before) <day>")
def _run_beside(c: Context, length: Length, way: str, day: Days) -> Parts | None:
    if length.seconds or not length.delta:
        return None
    anchor = day.pick(c.today, c.back).first
    counted = on((-length if way == "before" else length).after(anchor))
    # People count weeks from a near day, but hardly from a date, or days from a weekday.
    is_near = day.weekday is not None or (day.pinned and anchor - c.today <= DAY)
    is_run = way == "from" and anchor != c.today and not (is_near and length.delta >= 7 * DAY)
    if is_run:
        return Parts(run=length, starting=day)
    first = {"from": day, "after": on(anchor + DAY), "before": counted}[way]
    return Parts(run=length, starting=first, counted=counted, doubted=way == "from")


@rule("part", "for <length> from now")
def _run_from_now(c: Context, length: Length) -> Parts | None:
    if length.seconds or not length.delta:
        return None
    return Parts(run=length, counted=on(length.after(c.today)))


@rule("part", "<length> on <weekday:plain_day>")
def _weeks_on(c: Context, length: Length, weekday: Days) -> Parts | None:
    if length != Length(days=length.days) or length.days % 7 or weekday.weekday is None:
        return None
    counted = on(length.after(weekday.pick(c.today).first))
    return Parts(days=(weekday,), run=length, counted=counted, doubted=True)


def run_or_day(parts: Parts, is_point: bool) -> Parts:
    """Choose the run for a repeat, and the counted day for a time of day or if `is_point`."""
    if not parts.counted or parts.repeats:
        return parts
    if parts.doubted and not (is_point or parts.clock or parts.day_part):
        raise AmbiguityError("it could be one day or a run of days; name the first day")
    return replace(parts, days=(parts.counted,), starting=None, run=None, counted=None)

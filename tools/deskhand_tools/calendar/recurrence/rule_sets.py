"""Cutting and moving a master that has several rules, or an EXRULE.

Every rule takes its phase from DTSTART, so a cut leaves that where it is.
"""

from datetime import date, datetime, timedelta

from deskhand_tools.calendar.ical import write_fields
from deskhand_tools.calendar.ical.component import Component
from deskhand_tools.calendar.recurrence import rule
from deskhand_tools.calendar.recurrence.plan import SECOND, Plan
from deskhand_tools.calendar.recurrence.shifting import moved_exactly


def is_compound(plan: Plan) -> bool:
    return bool(plan.also or plan.unless)


def end_before(master: Component, plan: Plan, model: date, high: datetime) -> None:
    """End every RRULE before `high`. `model` has the form and zone of the series' times."""
    master.drop("RRULE")
    for text, until in plan.rules:
        parts = {name: value for name, value in rule.parts_of(text).items() if name != "COUNT"}
        last = min(until, high - SECOND)
        master.lines.append(write_fields.rule_line("RRULE", rule.joined(parts), model, last))


def shift(master: Component, plan: Plan, model: date, step: timedelta) -> None:
    assert plan.master
    master.drop("RRULE", "EXRULE")
    for name, repeats in (("RRULE", plan.rules), ("EXRULE", plan.unless)):
        for text, until in repeats:
            moved = moved_exactly(text, plan.master.start, step)
            last = until + step if "UNTIL" in rule.parts_of(text) else None
            master.lines.append(write_fields.rule_line(name, moved, model, last))

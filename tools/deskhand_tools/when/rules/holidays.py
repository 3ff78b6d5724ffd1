"""Rules for holidays whose date is fixed or easily worked out."""

from collections.abc import Callable
from dataclasses import replace
from datetime import date, timedelta

from deskhand_tools.when.parser.grammar import table
from deskhand_tools.when.resolve.date_ranges import (
    Days,
    dated,
    months_from,
    nth_weekday,
    one_day,
    yearly,
)
from deskhand_tools.when.rules.repeats import Repeat

_MONDAY, _THURSDAY, _SUNDAY = 0, 3, 6


def _from(anchor: Callable[[int], date], days: int = 0) -> Days:
    return yearly(lambda year: one_day(anchor(year) + timedelta(days)))


def _nth(nth: int, weekday: int, month: int) -> Callable[[int], date]:
    return lambda year: nth_weekday(months_from(year, month), weekday, nth)


def _each(nth: int, weekday: int, month: int) -> Days:
    place = Repeat("MONTHLY", weekdays=(weekday,), positions=(nth,))
    return replace(_from(_nth(nth, weekday, month)), place=place)


def _easter(year: int) -> date:
    from dateutil.easter import easter

    return easter(year)


# Where countries differ, these are the dates of the United States.
table(
    "holiday",
    {
        "new year day?": dated(1, 1),
        "new year eve": dated(12, 31),
        "nye": dated(12, 31),
        "valentine|valentines day": dated(2, 14),
        "valentines": dated(2, 14),
        "st|saint .? patrick|patricks day?": dated(3, 17),
        "april fool|fools day?": dated(4, 1),
        "earth day": dated(4, 22),
        "may day": dated(5, 1),
        "international? workers|worker day": dated(5, 1),
        "international? women|womens day": dated(3, 8),
        "groundhog day": dated(2, 2),
        "st|saint .? george|georges day": dated(4, 23),
        "cinco de mayo": dated(5, 5),
        "canada day": dated(7, 1),
        "bastille day": dated(7, 14),
        "bonfire night": dated(11, 5),
        "juneteenth": dated(6, 19),
        "independence day": dated(7, 4),
        "halloween": dated(10, 31),
        "all saints day": dated(11, 1),
        "veterans|veteran|remembrance day": dated(11, 11),
        "christmas eve": dated(12, 24),
        "christmas day?": dated(12, 25),
        "boxing day": dated(12, 26),
        "ash wednesday": _from(_easter, -46),
        "mardi gras": _from(_easter, -47),
        "shrove tuesday": _from(_easter, -47),
        "maundy thursday": _from(_easter, -3),
        "ascension day": _from(_easter, 39),
        "whit monday": _from(_easter, 50),
        "palm sunday": _from(_easter, -7),
        "good friday": _from(_easter, -2),
        "easter sunday|day?": _from(_easter),
        "easter monday": _from(_easter, 1),
        "pentecost": _from(_easter, 49),
        "mlk day": _each(3, _MONDAY, 1),
        "martin luther king jr? day": _each(3, _MONDAY, 1),
        "presidents|president day": _each(3, _MONDAY, 2),
        "mother|mothers day": _each(2, _SUNDAY, 5),
        "memorial day": _each(-1, _MONDAY, 5),
        "father|fathers day": _each(3, _SUNDAY, 6),
        "labor|labour day": _each(1, _MONDAY, 9),
        "columbus day": _each(2, _MONDAY, 10),
        "thanksgiving day?": _each(4, _THURSDAY, 11),
        "black friday": _from(_nth(4, _THURSDAY, 11), 1),
        "cyber monday": _from(_nth(4, _THURSDAY, 11), 4),
    },
)

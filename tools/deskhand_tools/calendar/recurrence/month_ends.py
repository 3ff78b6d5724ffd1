"""Repeats on a day that some months lack.

RFC 5545 leaves such a month out. People mean its last day, so the rules that are made here say
that, in parts that every calendar program reads.
"""

from datetime import date

from deskhand_tools.calendar.recurrence import rule

NOTE = "In a month without that day, it falls on the last day."
UP_TO = {"29": "28,29", "30": "28,29,30"}


def clamped(text: str, start: date) -> str:
    """The rule with no month left out for being short; the same text if it leaves none out."""
    parts = rule.parts_of(text)
    frequency, day = parts.get("FREQ"), parts.get("BYMONTHDAY", str(start.day))
    if parts.keys() & {"BYDAY", "BYSETPOS", "BYYEARDAY", "BYWEEKNO", "SKIP", *rule.CLOCK_PARTS}:
        return text
    if frequency == "MONTHLY" and "31" in day.split(","):
        parts["BYMONTHDAY"] = ",".join("-1" if one == "31" else one for one in day.split(","))
    elif frequency == "MONTHLY" and day in UP_TO:
        parts |= {"BYMONTHDAY": UP_TO[day], "BYSETPOS": "-1"}
    elif frequency == "MONTHLY" and "-" not in day and UP_TO.keys() & day.split(","):
        places = ",".join(str(place) for place, _ in enumerate(day.split(","), 1))
        parts |= {"BYMONTHDAY": f"{day},-1", "BYSETPOS": places}
    elif frequency == "YEARLY" and (parts.get("BYMONTH", str(start.month)), day) == ("2", "29"):
        parts |= {"BYMONTH": "2", "BYMONTHDAY": "-1"}
    else:
        return text
    return rule.joined(parts)


def unclamp(parts: dict[str, str]) -> None:
    """Turn "the last of the 28th to the 30th" back into the one day that it stands for."""
    if parts.get("BYSETPOS") == "-1" and parts.get("BYMONTHDAY") in UP_TO.values():
        parts["BYMONTHDAY"] = parts["BYMONTHDAY"][-2:]
        del parts["BYSETPOS"]

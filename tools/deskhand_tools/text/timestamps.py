"""Times as they are written in JSON."""

from datetime import date, datetime


def stamp(moment: date) -> str:
    """The reading on the moment's own clock, with seconds only if there are any."""
    if not isinstance(moment, datetime):
        return moment.isoformat()
    return moment.replace(tzinfo=None).isoformat(timespec="seconds" if moment.second else "minutes")

"""`deskhand when`: show how a time phrase is read."""

import json
from datetime import date, datetime, timedelta, tzinfo
from typing import Annotated

import typer

from deskhand.bootstrap import Services
from deskhand_tools.when import When, describe_repeat, read


def when(
    phrase: Annotated[list[str], typer.Argument(help='Such as "next Friday at 3".')],
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
) -> None:
    """Show how a time phrase is read."""
    setting = Services().time_setting()
    reading, zone = read(" ".join(phrase), setting), setting.now.tzinfo
    typer.echo(json.dumps(_as_json(reading, zone)) if as_json else _as_text(reading, zone))


def _as_json(reading: When, zone: tzinfo | None) -> dict[str, object]:
    return {
        "start": _local(reading.start, zone),
        "end": _local(reading.end, zone),
        "seconds": int(reading.length.total_seconds()) if reading.length else None,
        "repeat": reading.repeat,
        "zone": reading.zone.key if reading.zone else None,
        "hours": reading.hours and [edge and f"{edge:%H:%M}" for edge in reading.hours],
        "note": reading.note,
    }


def _local(point: date | datetime | None, zone: tzinfo | None) -> str | None:
    if isinstance(point, datetime):
        wall = point.astimezone(zone).replace(tzinfo=None)
        return wall.isoformat(timespec="seconds" if wall.second else "minutes")
    return point.isoformat() if point else None


def _as_text(reading: When, zone: tzinfo | None) -> str:
    lines = [_span(reading, zone)]
    if reading.zone and isinstance(reading.start, datetime):
        lines.append(f"In {reading.zone.key}: {_span(reading, reading.zone)}")
    if reading.hours and not isinstance(reading.start, datetime):
        low, high = (f"{edge:%H:%M}" if edge else None for edge in reading.hours)
        lines.append(f"Each day from {low or '00:00'} to {high or '24:00'}")
    if reading.length:
        lines.append(f"Length: {reading.length}")
    if reading.repeat:
        lines.append(f"Repeats {describe_repeat(reading.repeat, zone)}")
    return "\n".join(filter(None, [*lines, reading.note]))


def _span(reading: When, zone: tzinfo | None) -> str:
    end = reading.end
    if end and not isinstance(end, datetime):
        end -= timedelta(days=1)  # People name the last day, not the one after it.
    return " to ".join(dict.fromkeys(_spoken(edge, zone) for edge in (reading.start, end) if edge))


def _spoken(point: date | datetime, zone: tzinfo | None) -> str:
    if isinstance(point, datetime):
        local = point.astimezone(zone)
        return f"{_spoken(local.date(), zone)}, {local:%H:%M}"
    return f"{point:%a} {point.day} {point:%b %Y}"

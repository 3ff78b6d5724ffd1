"""Importing alarms from the JSON that `export` writes."""

import json
from dataclasses import replace
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

from deskhand_tools.alarms import rows, schedule, store
from deskhand_tools.alarms.alarm import AlarmKind
from deskhand_tools.alarms.exporting import FIELDS, entries, entry_of, identity
from deskhand_tools.core.importer import Progress, Report
from deskhand_tools.core.workspace import Context
from deskhand_tools.errors import QuestionError, ToolError
from deskhand_tools.storage.tables.alarms import AlarmRow
from deskhand_tools.text import files
from deskhand_tools.text.decoding import decode_undeclared
from deskhand_tools.text.timestamps import stamp

MAX_MEGABYTES = 20
MAX_ALARMS = 20_000
# What only some alarms have, with its type. `export --json` lists what will ring, without these.
EXTRAS = {
    "enabled": bool,
    "zone": str,
    "skipped": list,
    "seconds": int,
    "paused": int,
    "overdue": bool,
}
FORM = 'a list such as [{"kind": "alarm", "label": "", "next": "2031-05-20T07:00", "repeat": null}]'


def import_json(ctx: Context, path: Path, progress: Progress) -> Report:
    report = Report("alarm")
    listed = _load(path, report)
    # Those that are switched off count too, or importing again would switch them back on.
    known = set(map(identity, (*entries(ctx), *map(entry_of, store.list_all(ctx)))))
    for number, value in enumerate(listed, 1):
        try:
            row = _row(ctx, value, f"Alarm {number}", report)
        except QuestionError:
            report.skipped.append(f"Alarm {number}: its time has passed.")
        except ToolError as error:
            report.skipped.append(f"Alarm {number}: {error}")
        else:
            key = identity(entry_of(rows.Stored(ctx, row, []).alarm()))
            report.unchanged += key in known
            if key not in known:
                ctx.db.add(row)
                known.add(key)
                report.added += 1
        progress(number, len(listed))
    return report


def _load(path: Path, report: Report) -> list[Any]:
    text = decode_undeclared(files.read_bytes(path, MAX_MEGABYTES), report.warnings)
    try:
        data = json.loads(text, object_pairs_hook=_fields)
    except json.JSONDecodeError as error:
        raise ToolError(f"Line {error.lineno} is not JSON: {error.msg}.") from None
    except (RecursionError, ValueError):
        raise ToolError(
            f"It is nested too deeply, or has too long a number. Give {FORM}."
        ) from None
    if isinstance(data, dict) and "alarms" in data:
        if any(value for key, value in data.items() if key != "alarms"):
            report.warnings.append(
                "Only its alarms were read. The rest comes as .ics, .vcf or .eml."
            )
        data = data["alarms"]
    if not isinstance(data, list) or (data and not any(isinstance(one, dict) for one in data)):
        raise ToolError(f"It holds no alarms. Give {FORM}.")
    if len(data) > MAX_ALARMS:
        raise ToolError(f"It has over {MAX_ALARMS:,} alarms, which is the limit.")
    return data


def _fields(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for key, value in pairs:
        if fields.setdefault(key.strip().lower(), value) != value:
            raise ToolError(f"One entry gives {key[:40]!r} twice, with different values.")
    return fields


def _row(ctx: Context, value: Any, which: str, report: Report) -> AlarmRow:
    if not isinstance(value, dict) or not all(isinstance(value.get(f), str | None) for f in FIELDS):
        raise ToolError("kind, label, next and repeat must each be text or null.")
    kind, label, written, repeat = ((value.get(field) or "").strip() for field in FIELDS)
    if kind.lower() not in tuple(AlarmKind):
        raise ToolError(f"its kind is {kind[:40]!r}, not alarm, timer or reminder.")
    try:
        at = datetime.fromisoformat(written if ":" in written else "")
    except ValueError:
        raise ToolError(f"next is {written[:40]!r}, not a time like 2031-05-20T07:00.") from None
    for name, form in EXTRAS.items():
        if not isinstance(value.get(name), form | None):
            raise ToolError(f"its {name} cannot be read. Leave it out, or write it as export does.")
    row = _new_row(ctx, AlarmKind(kind.lower()), at, label, repeat or None, value)
    if repeat and not at.tzinfo and row.start[:16] != stamp(at)[:16]:
        report.warnings.append(
            f"{which}: {written} does not fit its repeat; it starts {row.start}."
        )
    if unknown := sorted(set(value) - {*FIELDS, *EXTRAS}):
        report.warnings.append(f"{which}: {', '.join(unknown)[:80]} was not read.")
    return row


def _new_row(
    ctx: Context, kind: AlarmKind, at: datetime, label: str, repeat: str | None, value: Any
) -> AlarmRow:
    try:
        zone = ZoneInfo(value["zone"]) if value.get("zone") else None
        skipped = {schedule.name(datetime.fromisoformat(one)) for one in value.get("skipped") or ()}
    except (KeyError, ValueError, TypeError, OSError):
        raise ToolError("its zone or its skipped times cannot be read.") from None
    if len(skipped) > store.MAX_SKIPPED:
        raise ToolError(f"it skips over {store.MAX_SKIPPED:,} rings, which is the limit.")
    enabled, then = value.get("enabled") is not False, ctx
    may_be_past = not enabled or (kind is AlarmKind.REMINDER and value.get("overdue"))
    if may_be_past and at.year in schedule.YEARS:
        moment = at if at.tzinfo else at.replace(tzinfo=zone or ctx.zone)
        then = replace(ctx, now=min(ctx.now, (moment - timedelta(days=1)).astimezone(ctx.zone)))
    row = store.new_row(then, kind, at, label, repeat, zone)
    row.imported, row.enabled, row.since, row.skipped = True, enabled, ctx.now, sorted(skipped)
    if (
        kind is AlarmKind.TIMER
        and 0 < (value.get("seconds") or 0) <= store.MAX_LENGTH.total_seconds()
    ):
        row.seconds = value["seconds"]
        if not enabled and 0 < (value.get("paused") or 0) <= store.MAX_LENGTH.total_seconds():
            row.paused = value["paused"]
    return row

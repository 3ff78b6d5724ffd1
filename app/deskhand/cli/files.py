"""`import`, `export`, `backup` and `restore`."""

from contextlib import closing
from datetime import date, timedelta
from pathlib import Path
from typing import Annotated

import typer

from deskhand.bootstrap import Services
from deskhand.cli.output import WHO, AsJson, notice, progress_bar, show, show_json
from deskhand.settings import SettingsFile
from deskhand_tools.errors import ToolError

DEFAULT_RANGE = timedelta(days=365)


def import_files(
    paths: Annotated[list[Path], typer.Argument(metavar="FILE...", help="Files, folders or zips.")],
) -> None:
    """Import .ics, .vcf, contacts .csv, .mbox, .eml, .emlx or alarms .json, as one change."""
    from deskhand_tools.core.activity import Origin
    from deskhand_tools.transfer import importing

    with closing(Services()) as services, progress_bar() as progress:
        result, reports = importing.import_files(services.toolbox, paths, Origin(WHO), progress)
    for line in importing.problems(reports):
        notice(line)
    show(result.card.text())
    if any(report.noun == "alarm" and report.added for report in reports.values()):
        from deskhand.cli.transcript import note_limits

        note_limits(services)


def export(
    folder: Annotated[Path | None, typer.Argument(help="A new or empty folder.")] = None,
    as_json: AsJson = False,
    start: Annotated[str, typer.Option("--from", help="With --json: the first day.")] = "",
    end: Annotated[str, typer.Option("--to", help="With --json: the day after the last.")] = "",
) -> None:
    """Write your data to a folder as .ics, .vcf, .eml and .json, or print it as JSON."""
    from deskhand_tools.transfer import exporting

    if as_json == bool(folder) or (folder and (start or end)):
        raise ToolError("Give either a folder, or --json with --from and --to.")
    with closing(Services()) as services, services.workspace.reading() as ctx:
        if folder:
            show(exporting.to_folder(ctx, folder).text())
            return
        first = _day("--from", start) if start else ctx.now.date()
        after = _day("--to", end) if end else first + DEFAULT_RANGE
        show_json(exporting.as_json(ctx, first, after))


def backup(
    target: Annotated[
        Path, typer.Argument(metavar="[FILE]", help="A new file or a folder.")
    ] = Path(),
) -> None:
    """Save the database and settings in one file. Passwords and models are not included."""
    from deskhand_tools.transfer import backup

    with closing(Services()) as services:
        if target.is_dir():
            target /= f"deskhand-{services.clock.now():%Y%m%d-%H%M%S}.zip"
        backup.create(services.workspace.database.path, services.paths.settings, target)
    show(f"Backed up to {target}")


def restore(
    source: Annotated[Path, typer.Argument(metavar="FILE", help="A file that 'backup' made.")],
) -> None:
    """Replace all data and settings with a backup's. What they replace is kept."""
    from deskhand_tools.alarms.presence import is_held
    from deskhand_tools.transfer import backup

    services = Services()  # Its database stays unopened, since it may be damaged.
    restored = backup.restore(
        source,
        services.paths.database,
        services.paths.settings,
        services.clock.now(),
        mend_settings=lambda path: SettingsFile(path).mend(),
        in_use=is_held(services.paths.home),
    )
    with closing(services):
        services.system_timer.follow()
    show(f"Restored from {source}")
    if restored.kept:
        show(f"What it replaced is kept in {restored.kept}")
    if restored.reset:
        notice(f"Settings that were not valid are at their defaults: {', '.join(restored.reset)}.")


def _day(option: str, text: str) -> date:
    try:
        day = date.fromisoformat(text)
    except ValueError:
        day = date.min
    if not 1000 <= day.year <= 9000:
        raise ToolError(f"{option} is {text!r}, not a date like 2031-05-20.")
    return day

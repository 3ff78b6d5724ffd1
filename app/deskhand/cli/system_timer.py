"""Commands for the system timer, by which alarms ring while Deskhand is closed."""

from contextlib import closing
from datetime import datetime
from pathlib import Path
from typing import Annotated

import typer

from deskhand.cli.output import AsJson, show, show_json
from deskhand.desktop.timers import firing
from deskhand.desktop.timers.state import FILE
from deskhand.paths import Paths
from deskhand_tools.errors import ToolError

app = typer.Typer(help="The system timer, which starts Deskhand for its next alarm.")


@app.command()
def status(as_json: AsJson = False) -> None:
    """Say whether alarms ring while Deskhand is closed, and when the next one does."""
    _update(as_json, force=False)


@app.command()
def on(as_json: AsJson = False) -> None:
    """Have alarms ring while Deskhand is closed. This is the default without DESKHAND_HOME."""
    _update(as_json, switch=True)


@app.command()
def off(as_json: AsJson = False) -> None:
    """Remove the timer, and set none again."""
    _update(as_json, switch=False)


@app.command()
def update(as_json: AsJson = False) -> None:
    """Set the timer anew. Deskhand does so by itself whenever the next ring changes."""
    _update(as_json)


@app.command()
def remove() -> None:
    """Remove the timers of all your data folders, before uninstalling. The setting stays."""
    from deskhand.desktop.timers.system_timer import system_scheduler

    scheduler = system_scheduler()
    names = scheduler.names()
    for name in names:
        scheduler.remove(name)
    (Paths.from_environment().home / FILE).unlink(missing_ok=True)
    show("\n".join(f"Removed {name}" for name in names) or "There is no timer to remove.")


@app.command(hidden=True)
def fire(home: Annotated[Path, typer.Argument()]) -> None:
    """What the timer runs: start Deskhand on this data folder if a ring is near or past."""
    firing.fire(home)


def _update(as_json: bool, switch: bool | None = None, force: bool = True) -> None:
    # Not at the top: `fire` runs often, and needs none of this.
    from deskhand.bootstrap import Services
    from deskhand.desktop.timers.system_timer import name_of
    from deskhand_tools.text.phrasing import Phrasing

    with closing(Services()) as services:
        timer = services.system_timer
        if switch is not None:
            services.settings.update(ring_when_closed=timer.as_setting(switch))
        state, is_on, now = timer.update(force), timer.is_on(), timer.clock.now()
        say = Phrasing(now, services.settings.load().preferences.twelve_hour)
    if state.problem and force:
        raise ToolError(f"No system timer can be set. {state.problem}")
    ring = datetime.fromtimestamp(state.ring, now.tzinfo) if state.ring and state.works else None
    name = name_of(services.paths)
    if as_json:
        time = ring and f"{ring:%Y-%m-%dT%H:%M:%S}"
        facts = {"on": is_on, "name": name, "next": time, "wakes": state.waking or "no"}
        show_json(facts | {"problem": state.problem})
        return
    show(state.summary)
    if ring:
        show(f"{name} is set for {say.moment(ring)}.")
    elif not is_on:
        show("The system timer is off. Switch it on with 'deskhand system-timer on'.")

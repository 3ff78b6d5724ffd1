from datetime import datetime

import pytest

from deskhand_tools.calendar.queries import agenda
from deskhand_tools.core.activity import Origin
from deskhand_tools.transfer.importing import import_files
from tests.tools.calendar.helpers import ics

BY_HAND = Origin("window")


@pytest.fixture
def perform(toolbox):
    """Run a function of `editing` or `calendars` as the window does."""

    def run(function, *arguments, **named):
        return toolbox.perform("edit", lambda ctx: function(ctx, *arguments, **named), BY_HAND)

    return run


@pytest.fixture
def read(workspace):
    def run(function, *arguments, **named):
        with workspace.reading() as ctx:
            return function(ctx, *arguments, **named)

    return run


@pytest.fixture
def load(toolbox, tmp_path):
    """Import bytes, or a calendar of events given as their lines, and return the report."""

    def run(*events):
        path = tmp_path / "in.ics"
        path.write_bytes(events[0] if isinstance(events[0], bytes) else ics(*events).encode())
        return import_files(toolbox, [path], BY_HAND)[1][path]

    return run


@pytest.fixture
def shown(workspace):
    """The agenda as lines such as "10-20 09:00-10:00 Title"."""

    def line(one):
        if one.all_day:
            return f"{one.start:%m-%d}..{one.end:%m-%d} {one.title}"
        return f"{one.start:%m-%d %H:%M}-{one.end:%H:%M} {one.title}"

    def run(first="2026-10-01", last="2027-10-01"):
        with workspace.reading() as ctx:
            edges = (datetime.fromisoformat(day).replace(tzinfo=ctx.zone) for day in (first, last))
            return [line(one) for one in agenda.between(ctx, *edges)]

    return run

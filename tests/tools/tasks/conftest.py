from datetime import date

import pytest

from deskhand_tools.core.activity import Origin
from deskhand_tools.transfer import exporting, importing
from tests.support.homes import prepare


@pytest.fixture
def services(services):
    prepare(services.paths)
    return services


@pytest.fixture
def exported(workspace):
    def read():
        with workspace.reading() as ctx:
            return exporting.as_json(ctx, date(2020, 1, 1), date(2020, 1, 2))

    return read


@pytest.fixture
def due(exported):
    """The open tasks' titles, with their due dates."""
    return lambda: {one["title"]: one["due"] for one in exported()["tasks"] if not one["done"]}


@pytest.fixture
def rings(exported):
    return lambda: [(one["label"], one["next"]) for one in exported()["alarms"]]


@pytest.fixture
def load(toolbox, tmp_path):
    """Import to-dos, each given as its lines with spaces between. Returns the card and problems."""

    def run(*todos, head=""):
        lines = " ".join((head, *(f"BEGIN:VTODO {todo} END:VTODO" for todo in todos))).split()
        path = tmp_path / "tasks.ics"
        path.write_text("\r\n".join(("BEGIN:VCALENDAR", "VERSION:2.0", *lines, "END:VCALENDAR")))
        result, reports = importing.import_files(toolbox, [path], Origin("window"))
        return result.card, importing.problems(reports)

    return run

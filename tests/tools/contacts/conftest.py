from pathlib import Path

import pytest

from deskhand_tools.contacts import store
from deskhand_tools.core.activity import Origin
from deskhand_tools.transfer.importing import import_files
from tests.support.homes import prepare

SAMPLES = Path(__file__).parent / "samples"


@pytest.fixture
def services(services):
    prepare(services.paths)
    return services


@pytest.fixture
def bring(toolbox, tmp_path):
    """Import a sample by name, or the given bytes under that name, and return the report."""

    def run(name, content=None):
        path = SAMPLES / name if content is None else tmp_path / name
        if content is not None:
            path.write_bytes(content)
        return import_files(toolbox, [path], Origin("window"))[1][path]

    return run


@pytest.fixture
def people(workspace):
    def by_name():
        with workspace.reading() as ctx:
            return {contact.name: contact for contact in store.list_all(ctx)}

    return by_name

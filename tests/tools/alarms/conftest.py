import pytest

from deskhand_tools.alarms import exporting
from tests.support.homes import prepare


@pytest.fixture
def services(services):
    prepare(services.paths)
    return services


@pytest.fixture
def ringing(workspace):
    """What will ring, as (label, next) or (label, next, repeat), without the year."""

    def listed():
        with workspace.reading() as ctx:
            return [
                (one["label"], one["next"][5:], *filter(None, [one["repeat"]]))
                for one in exporting.entries(ctx)
            ]

    return listed

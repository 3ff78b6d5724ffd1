import pytest

from tests.support.own_tools import OwnServer


@pytest.fixture
def server(workspace, tmp_path):
    return OwnServer(workspace, tmp_path)

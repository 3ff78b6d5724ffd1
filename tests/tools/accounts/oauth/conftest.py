"""A provider with OAuth on real servers, and a keyring with Windows' limit."""

import pytest

from tests.support import keyrings, oauth_rig


@pytest.fixture(scope="session")
def oauth_servers():
    with oauth_rig.servers() as servers:
        yield servers


@pytest.fixture
def keyring(tmp_path, monkeypatch):
    return keyrings.install(tmp_path, monkeypatch)


@pytest.fixture
def rig(workspace, tmp_path, oauth_servers, keyring):
    with oauth_rig.provider(workspace, tmp_path, *oauth_servers) as rig:
        yield rig

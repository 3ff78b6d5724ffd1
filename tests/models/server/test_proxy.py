"""A key and a request for a server at home never pass through the system's proxy."""

import socket

import pytest

from deskhand_models.server.address import Address
from tests.support.model_server import LoopbackServer, says

AT_HOME = ["attic", "attic.lan", "attic.local.", "pc.home.arpa", "pc.internal", "100.101.2.3"]


@pytest.mark.parametrize("host", AT_HOME)
def test_a_server_at_home_is_reached_directly(reply, server, monkeypatch, host):
    resolve = socket.getaddrinfo
    monkeypatch.setattr(socket, "getaddrinfo", lambda _, *rest: resolve("127.0.0.1", *rest))
    with LoopbackServer() as proxy:
        proxy.will(says("By proxy"))
        for name in ("http_proxy", "all_proxy", "HTTP_PROXY", "ALL_PROXY"):
            monkeypatch.setenv(name, f"http://{proxy.host}")
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name, raising=False)
        url = f"http://{host}:{Address.parse(server.url).port}"
        answer = reply(says("Direct"), url=url, key="pear")
        assert (answer.text, proxy.seen) == ("Direct", [])


@pytest.mark.parametrize("host", ["llm.example.org", "lan.example.org", "8.8.8.8"])
def test_any_other_server_follows_the_proxy_settings(host):
    assert not Address.parse(host).is_nearby

"""The client's promises that no one feature's tests hold, against servers on loopback."""

import time

import httpx2
import pytest

from deskhand_tools import http
from deskhand_tools.errors import ToolError
from tests.support.encyclopedias import Website


@pytest.fixture
def site():
    with Website() as site:
        site.answer = lambda request: request.reply(b"direct")
        yield site


@pytest.fixture
def proxy(monkeypatch):
    with Website() as proxy:
        proxy.answer = lambda request: request.reply(b"proxied")
        monkeypatch.setattr(http, "getproxies", lambda: {"http": proxy.host})
        monkeypatch.setattr(http, "proxy_bypass", lambda host: False)
        yield proxy


def get(url, limits=None, address="", **options):
    with http.Client(limits, address=address) as client:
        return client.request("GET", url, **options)


def test_the_proxy_is_used_except_for_this_computer(site, proxy, monkeypatch):
    assert get(site.url).content == b"direct"
    monkeypatch.setattr(http, "is_loopback", lambda host: False)
    assert get(site.url).content == b"proxied"


def test_a_pinned_address_is_reached_directly_under_its_name(site, proxy, monkeypatch):
    monkeypatch.setattr(http, "is_loopback", lambda host: False)
    url = site.url.replace("127.0.0.1", "localhost")
    assert get(url, address="127.0.0.1").content == b"direct"
    assert site.requests[0].headers["Host"] == http.server(url)


def test_a_faulty_proxy_setting_is_named_and_not_passed_over(site, proxy, monkeypatch):
    monkeypatch.setattr(http, "is_loopback", lambda host: False)
    monkeypatch.setattr(http, "getproxies", lambda: {"all": f"gopher://{proxy.host}"})
    with pytest.raises(ToolError, match="proxy setting"):
        get(site.url)
    assert site.requests == []


def test_an_answer_that_asks_for_a_sign_in_is_bounded_too(site):
    challenge = 'Digest realm="r", nonce="n"'
    site.answer = lambda request: request.reply(b" " * 1_100_000, 401, WWW_Authenticate=challenge)
    with pytest.raises(ToolError, match="limit of 1 MB"):
        get(site.url, http.Limits(megabytes=1), auth=httpx2.DigestAuth("me", "secret"))


def test_nothing_is_sent_after_the_deadline(site):
    with pytest.raises(ToolError, match="in time"):
        get(site.url, deadline=time.monotonic() - 1)
    assert site.requests == []


@pytest.mark.parametrize("location", ["http://[", "http://127.0.0.1:port/", "//127.0.0.1:99999/"])
def test_a_redirect_to_no_address_is_an_error_without_the_path(site, location):
    site.answer = lambda request: request.reply(status=302, Location=location)
    with pytest.raises(ToolError, match="not valid") as failed:
        http.follow(f"{site.url}/s3cret", get, lambda url, target: target)
    assert "s3cret" not in str(failed.value)

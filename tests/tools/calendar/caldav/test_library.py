"""What the caldav library's objects lose, and `Dav` therefore does with the library's client.

Once the library's half of a test fails, that part of `Dav` can go.
"""

import pytest
from caldav.calendarobjectresource import Event
from caldav.davclient import DAVClient

from deskhand_tools.dav.client import Dav
from deskhand_tools.dav.items import Resource
from tests.support.dav_server import PASSWORD, USER, event

CALENDAR = {"Content-Type": "text/calendar"}


@pytest.fixture
def ours(server):
    with Dav(server.url, USER, PASSWORD) as dav:
        yield dav


@pytest.fixture
def library(server):
    with DAVClient(server.url, enable_rfc6764=False) as client:
        yield client


@pytest.fixture
def href(server):
    return f"{server.url}{USER}/work/a.ics"


def test_a_weak_etag_is_still_a_condition(server, library, ours, href):
    server.before, text = lambda request: (204, {}, b""), event("a", "Review")
    theirs = Event(library, href, props={"{DAV:}getetag": 'W/"1"'})
    theirs.save(raw_data=text.encode(), precondition="etag")
    ours.write(href, text, Resource(href, 'W/"1"', ""))
    assert [write.headers.get("if-match") for write in server.writes] == [None, 'W/"1"']


def test_an_event_that_is_not_utf8_is_still_read(server, library, ours, href):
    body = event("a", "Café visit").encode("cp1252")
    server.before = lambda request: (200, CALENDAR | {"ETag": '"1"'}, body)
    with pytest.raises(UnicodeDecodeError):
        Event(library, href).load(multiget_fallback=False)
    assert " visit" in ours.get(href).text


def test_a_link_keeps_its_host(server, library, ours):
    link = "https://p7.cal.example/home/"
    body = f'<multistatus xmlns="DAV:"><response><href>{link}</href></response></multistatus>'
    server.before = lambda request: (207, {"Content-Type": "text/xml"}, body.encode())
    assert [one.href for one in library.propfind(server.url).results] == ["/home/"]
    assert [one.url for one in ours.properties(server.url, ["d:getetag"])] == [link]


@pytest.mark.parametrize("name", ["n", "n%20%C3%A9", "n@host", "n%40host", "n+1%2525"])
def test_a_batch_is_one_request_and_keeps_the_servers_text(server, ours, name):
    server.put(event("n", "Notes", "20261022T100000Z", "DESCRIPTION:ends in a space "), name=name)
    url = f"{server.url}{USER}/work/"
    listing = ours.listing(url)
    server.requests.clear()
    fetched = list(ours.fetch(url, list(listing)))
    assert {one.href: one.etag for one in fetched} == listing
    assert sum("ends in a space \n" in one.text.replace("\r", "") for one in fetched) == 1
    assert [request.method for request in server.requests] == ["REPORT"]


@pytest.mark.parametrize("body", [b"", b"<html/>", b'<multistatus xmlns="DAV:"><x/></multistatus>'])
def test_a_malformed_batch_is_fetched_one_by_one(server, ours, href, body):
    server.before = lambda request: (207, {}, body) if request.method == "REPORT" else None
    (fetched,) = ours.fetch(f"{server.url}{USER}/work/", [href])
    assert "SUMMARY:Audit" in fetched.text

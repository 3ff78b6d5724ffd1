"""Radicale behind a front that does what Google documents, or is reported to do.

It has no MKCALENDAR, MOVE or tasks, and of the conditions it honours only If-Match. It gives a new
contact a URL and a UID of its own (https://github.com/pimutils/vdirsyncer/issues/1223).
"""

import re
from itertools import count

import pytest

from deskhand_tools.dav import discovery, uploads
from deskhand_tools.errors import ToolError
from deskhand_tools.tasks import lists
from tests.support.dav_server import DROP, HOST, event, title_of

both = pytest.mark.parametrize("kind", ["event", "contact"])


class Google:
    """`meanwhile` runs once, just before the next write. `tells` is whether it sends Location."""

    def __init__(self, server):
        self.server, self.numbers, self.meanwhile = server, count(), None
        self.tells, self.drops = True, False
        server.before, server.after = self.before, self.after

    def before(self, request):
        if request.method in ("MKCALENDAR", "MKCOL", "MOVE", "COPY"):
            return 405, {}, b""
        if request.method in ("PUT", "DELETE") and self.meanwhile:
            act, self.meanwhile = self.meanwhile, None
            act()
        request.headers.pop("if-none-match", None)
        if b"BEGIN:VCARD" in request.body and "if-match" not in request.headers:
            name = f"g{next(self.numbers)}"
            request.path = f"{request.path.rpartition('/')[0]}/{name}"
            request.body = re.sub(rb"UID:.*", b"UID:%s\r" % name.encode(), request.body)
        return (403, {}, b"") if b"BEGIN:VTODO" in request.body else None

    def after(self, request, answer):
        if request.method != "PUT":
            return None
        if self.drops:
            return DROP
        return answer[0], answer[1] | ({"Location": request.path} if self.tells else {}), answer[2]


@pytest.fixture
def google(server, desk):
    front = Google(server)
    desk.connect(server)
    return front


@both
def test_adding_changing_and_deleting_work(google, server, desk):
    desk.approve(desk.add("Call"))
    (uid,) = desk.items().keys() - {"a", "b"}
    desk.approve(desk.change(uid, title="Call back"))
    assert desk.titles() == server.titles() == ["Audit", "Briefing", "Call back"]
    desk.approve(desk.delete(uid))
    assert (desk.sync().headline, server.titles()) == ("Synced, no changes", ["Audit", "Briefing"])
    assert [write.method for write in server.writes] == ["PUT", "PUT", "DELETE"]
    assert desk.read(lists.every) == [lists.INBOX]
    assert not any(line.startswith("Sent as new") for line in desk.log())


@both
def test_an_edit_made_just_before_ours_is_not_overwritten(google, server, desk):
    google.meanwhile = lambda: server.put(desk.text("a", "Theirs"))
    desk.approve(desk.change("a", title="Mine"))
    assert server.titles() == ["Briefing", "Theirs"]
    assert [one.theirs.title for one in desk.conflicts()] == ["Theirs"]


@pytest.mark.parametrize("kind", ["event"])
def test_an_event_restored_just_before_we_put_it_back_is_not_overwritten(google, server, desk):
    server.delete("a")
    google.meanwhile = lambda: server.put(event("a", "Restored"))
    desk.approve(desk.change("a", title="Mine"))
    assert server.titles() == ["Briefing", "Restored"]
    assert [(one.mine.title, one.theirs.title) for one in desk.conflicts()] == [
        ("Mine", "Restored")
    ]


@pytest.mark.parametrize("kind", ["event"])
def test_a_new_event_does_not_replace_one_with_its_uid(google, server, desk):
    pending = desk.add("Mine")

    def forestall():
        uid = re.search(r"UID:(.*)\r", server.requests[-1].body.decode())[1]
        server.put(event(uid, "Theirs"))

    google.meanwhile = forestall
    assert desk.approve(pending).card.headline.endswith("on this computer only")
    desk.sync()
    assert server.titles() == ["Audit", "Briefing", "Theirs"]
    assert [one.theirs.title for one in desk.conflicts()] == ["Theirs"]


@pytest.mark.parametrize("kind", ["event"])
def test_an_event_changes_calendars_without_move(google, server, desk):
    server.add_calendar("Home")
    desk.sync()
    desk.approve(desk.change("a", calendar_id=desk.calendars()["Home"].id))
    assert (server.titles(), server.titles("Home")) == (["Briefing"], ["Audit"])


@pytest.mark.parametrize("kind", ["contact"])
@pytest.mark.parametrize("fault", ["drops", "tells"])
def test_a_renamed_contact_is_found_without_being_told_where(google, server, desk, fault):
    setattr(google, fault, not getattr(google, fault))
    ref = desk.approve(desk.add("Call")).card.items[0].ref
    google.drops = False
    desk.sync()
    (uid,) = (uid for uid, text in desk.items().items() if title_of(text) == "Call")
    desk.approve(desk.change(uid, title="Call back"))
    assert desk.titles() == server.titles() == ["Audit", "Briefing", "Call back"]
    assert (desk.read(uploads.unsent, 1), desk.ref(uid)) == (0, ref)


@pytest.mark.parametrize("kind", ["event"])
def test_a_server_that_replaces_by_uid_does_not_do_so_in_silence(google, server, desk):
    def by_uid():
        server.put(event("a", "Restored"))
        server.requests[-1].path = re.sub(r"[^/]+$", "a.ics", server.requests[-1].path)

    server.delete("a")
    google.meanwhile = by_uid
    desk.approve(desk.change("a", title="Mine"))
    assert any(line.startswith("Sent as new, but") and "Mine" in line for line in desk.log())


@both
def test_an_api_that_is_not_enabled_is_named(server, desk, monkeypatch):
    monkeypatch.setattr(discovery, "GOOGLE", (f".{HOST}",))
    server.before = lambda request: (403, {}, b"")
    with pytest.raises(ToolError, match=r"Enable the Ca\w+DAV API"):
        desk.connect(server)

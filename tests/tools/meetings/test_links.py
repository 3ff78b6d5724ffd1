"""Which link joins a meeting."""

import pytest

from deskhand_tools.meetings import links

ZOOM = "https://us02web.zoom.us/j/123?pwd=a.b"


@pytest.mark.parametrize(
    ("fields", "found"),
    [
        ({"location": f"Room 2 ({ZOOM})"}, (ZOOM, "us02web.zoom.us")),
        ({"notes": f"Help: https://zoom.us/support. Join <{ZOOM}>"}, (ZOOM, "us02web.zoom.us")),
        (
            {"location": "https://calls.example:8443/a"},
            ("https://calls.example:8443/a", "calls.example:8443"),
        ),
        (
            {"location": "https://z\u043e\u043em.us/j/1"},
            ("https://xn--zm-fmca.us/j/1", "xn--zm-fmca.us"),
        ),
        ({"notes": "Agenda: https://docs.example.com/j/1"}, None),
        ({"notes": "https://zoom.us.example.com/j/1"}, None),
        ({"location": "http://meet.google.com/abc"}, None),
        ({"location": "zoommtg://zoom.us/join file:///etc/passwd"}, None),
        ({"location": "https://zoom.us@example.com/j/1"}, None),
        ({"location": "https://example.com\\.zoom.us/j/1"}, None),
        ({"location": "https://[bad/ https://a.example:port/"}, None),
    ],
)
def test_only_a_plain_https_link_counts(offline, fields, found):
    offline.call("create_event", title="Call", when="Friday 9am", **fields)
    assert offline.read(links.of_event, "e1") == (found and links.Link(*found))

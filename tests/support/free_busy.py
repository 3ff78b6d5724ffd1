"""A made-up server's answers about busy times. The server itself is a `synapse.Proxy`."""

from deskhand_tools.accounts import store
from deskhand_tools.accounts.secrets import keep_password
from deskhand_tools.calendar import CALDAV

XML = {"Content-Type": "application/xml"}


def reply(*lines):
    return "\n".join(
        ("BEGIN:VCALENDAR", "BEGIN:VFREEBUSY", *lines, "END:VFREEBUSY", "END:VCALENDAR")
    )


def response(who, status="2.0;Success", *lines):
    return (
        '<schedule-response xmlns="urn:ietf:params:xml:ns:caldav"><response><recipient>\n'
        f'<href xmlns="DAV:">MAILTO:{who}</href></recipient><request-status>{status}'
        f"</request-status><calendar-data>{reply(*lines)}</calendar-data>"
        "</response></schedule-response>"
    )


def connect(workspace, server, address):
    config = {"url": server.url, "addresses": ["/me/", address], "free_busy": f"{server.url}/out/"}
    with workspace.writing() as ctx:
        account = store.add(ctx, CALDAV, address, address, config, secret=True)
    keep_password(workspace, account, "secret")

"""Makes a data folder and a backup with the code of an earlier commit. See homes/README.md."""

import shutil
import sys
import tempfile
import zipfile
from contextlib import suppress
from datetime import datetime
from importlib.util import find_spec
from pathlib import Path
from threading import Event
from zoneinfo import ZoneInfo

from deskhand.agent import events
from deskhand.agent.conversation import Conversation
from deskhand.bootstrap import Services
from deskhand.paths import Paths
from deskhand_tools.accounts import store
from deskhand_tools.accounts.syncing import sync_all
from deskhand_tools.core.activity import Origin
from deskhand_tools.core.clock import Clock
from deskhand_tools.errors import ToolError
from deskhand_tools.mail import MAIL
from deskhand_tools.mail.simulated import ServerMessage, SimulatedMail
from deskhand_tools.network.backend import Radio
from deskhand_tools.network.simulated import SimulatedNetwork
from deskhand_tools.transfer import backup
from deskhand_tools.transfer.importing import import_files
from tests.support.dav_server import DavServer, event
from tests.support.scripted import use_scripted_model

USER = Origin("window")
NOWHERE = {"host": "mail.invalid", "port": 993, "security": "tls"}
CARD = "BEGIN:VCARD\nVERSION:3.0\nFN:Uma Reyes\nEMAIL:uma@example.org\nNOTE:Alto\nEND:VCARD\n"


def mail(subject, body):
    head = f"From: Uma Reyes <uma@example.org>\nTo: me@example.org\nSubject: {subject}\n"
    head += f"Message-ID: <{len(subject)}.{len(body)}@example.org>\n"
    return f"{head}Date: Thu, 15 Oct 2026 10:00:00 +0000\n\n{body}\n"


def fill(services, folder, dav):
    workspace, toolbox = services.workspace, services.toolbox
    network = SimulatedNetwork().install(workspace)
    server = SimulatedMail(network).install(workspace)
    engine = use_scripted_model(services)

    def call(tool, **arguments):
        return toolbox.call(tool, arguments, USER)

    def talk(*turns):
        conversation = Conversation()
        for request, tool, arguments, reply in turns:
            engine.script.clear()
            engine.will_call(tool, **arguments).will_say(reply)
            engine.wanted = (tool,)
            turn = services.assistant.ask(conversation, request, Event())
            list(events.driven(turn, lambda needed: events.Later()))
        services.conversations.save(conversation)

    services.settings.update(theme="dark")
    files = {
        "Club.ics": event("choir", "Choir", "20261021T170000Z", "RRULE:FREQ=WEEKLY;COUNT=3"),
        "people.vcf": CARD,
        "a.eml": mail("Sheet music", "The madrigals are in the loft."),
        "b.eml": mail("Old leaflet", "About the bazaar."),
    }
    for name, text in files.items():
        (folder / name).write_text(text)
    import_files(toolbox, [folder / name for name in files], USER)

    with workspace.writing() as ctx:
        config = {"display_name": "", "imap": NOWHERE, "smtp": NOWHERE}
        store.add(ctx, MAIL, "me@example.org", "", config, secret=False)
    for text in (mail("Rehearsal", "Bring the tuning fork."), mail("Quokka", "Say zugzwang.")):
        server.add(ServerMessage("INBOX", text.encode(), len(text)))
    dav.add_calendar("Work")
    dav.put(event("audit", "Audit"))
    dav.put(event("briefing", "Briefing", "20261022T100000Z"))
    dav.connect(workspace)
    sync_all(workspace)

    talk(("read my mail with id m4", "read_mail", {"message": "m4"}, "It says zugzwang."))
    toolbox.approve(call("delete_mail", message="Quokka").id, USER)
    toolbox.approve(call("delete_mail", message="trash", forever=True).id, USER)
    toolbox.approve(call("change_event", event="Briefing", location="Room 4").id, USER)

    has_matrix = find_spec("deskhand_tools.matrix") is not None
    if has_matrix:
        from deskhand_tools.matrix.simulated import SimulatedChat

        chat = SimulatedChat.connect(workspace)
        chat.add_contact("Ines Carvalho", "@ines:example.org")
        chat.receive("@ines:example.org", "Are you coming?")
        talk(("any messages from Ines?", "read_messages", {"sender": "Ines"}, ""))

    network.radio, dav.online = Radio.OFF, False
    queued = [
        call("send_email", to="ben@example.org", subject="Queued", body="Hi"),
        call("change_event", event="Briefing", location="Room 5"),
        *([call("send_message", to="Ines", text="Queued too")] if has_matrix else []),
    ]
    for pending in queued:
        with suppress(ToolError):  # It says that it waits for the network.
            toolbox.approve(pending.id, USER)
    network.radio = Radio.ON

    letter = {"to": "uma@example.org", "subject": "Fork", "body": "I have it."}
    talk(
        ("read the rehearsal mail", "read_mail", {"message": "rehearsal"}, "Bring the fork."),
        ("email uma@example.org, subject Fork: I have it.", "send_email", letter, ""),
    )
    call("change_event", event="Audit", location="Annex")
    call("archive_mail", message="Rehearsal")
    call("set_wifi", on=False)
    if has_matrix:
        call("send_message", to="Ines", text="On my way")

    call("set_alarm", when="every weekday at 6:40am", label="Swim")
    call("add_contact", name="Uma Reyes", phone="555 0100")
    call("change_event", event="Choir", location="Chapel", scope="all")
    call("delete_mail", message="Old leaflet")
    call("set_timer", length="3 hours")
    toolbox.undo(USER)


def main(target):
    target.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as name, DavServer(name) as dav:
        folder = Path(name)
        paths = Paths(folder / "home", folder / "cache")
        services = Services(paths, Clock(datetime(2026, 10, 19, 9), ZoneInfo("Europe/Berlin")))
        fill(services, folder, dav)
        backup.create(paths.database, paths.settings, folder / "backup.zip")
        shutil.copy(folder / "backup.zip", target)
        services.close()
        with zipfile.ZipFile(target / "home.zip", "w", zipfile.ZIP_DEFLATED) as zipped:
            for path in (paths.database, paths.settings):
                zipped.write(path, path.name)


if __name__ == "__main__":
    main(Path(sys.argv[1]))

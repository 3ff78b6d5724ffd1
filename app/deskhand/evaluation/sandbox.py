"""A scenario's world, built in a throwaway home with a simulated network and servers."""

import hashlib
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from email import policy
from email.message import EmailMessage
from pathlib import Path

import icalendar
from sqlalchemy import update

from deskhand.evaluation.scenario import Event, Mail, Scenario, World
from deskhand.settings import Preferences
from deskhand_tools.accounts import store as accounts
from deskhand_tools.accounts import syncing
from deskhand_tools.alarms import store
from deskhand_tools.alarms.alarm import AlarmKind
from deskhand_tools.calendar.importing import import_ics
from deskhand_tools.contacts import store as contacts
from deskhand_tools.contacts.contact import Contact
from deskhand_tools.core.clock import Clock
from deskhand_tools.core.toolbox import Toolbox
from deskhand_tools.core.workspace import Context, Workspace
from deskhand_tools.errors import ToolError
from deskhand_tools.features import FEATURES
from deskhand_tools.mail import MAIL, drafts, messages
from deskhand_tools.mail.imap import protocol
from deskhand_tools.mail.mime import parsing
from deskhand_tools.mail.simulated import NAMES, ServerMessage, SimulatedMail
from deskhand_tools.matrix.simulated import SimulatedChat
from deskhand_tools.network.backend import Radio
from deskhand_tools.network.simulated import SimulatedNetwork
from deskhand_tools.storage.database import Database
from deskhand_tools.storage.tables.calendar import EventRow
from deskhand_tools.storage.tables.contacts import ContactRow
from deskhand_tools.text.addresses import Party
from deskhand_tools.wikipedia.simulated import SimulatedSource

NOWHERE = {"host": "mail.invalid", "port": 1}
ID_DOMAIN = "@scenario.invalid"


@dataclass(frozen=True)
class Sandbox:
    toolbox: Toolbox
    network: SimulatedNetwork
    server: SimulatedMail
    source: SimulatedSource | None = None
    chat: SimulatedChat | None = None

    def close(self) -> None:
        self.toolbox.workspace.database.close()


class Sandboxes:
    """Builds each world once, and gives every scenario its own copy."""

    def __init__(self) -> None:
        self._folder = Path(tempfile.mkdtemp(prefix="deskhand-eval-"))
        self._empty = self._folder / "empty.db"
        Database(self._empty).close()

    def close(self) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)

    def build(self, scenario: Scenario) -> Path:
        """The database to start from. A world that cannot be stored is a `ToolError`."""
        world, connected = scenario.world, "no mail account" not in scenario.fail
        name = hashlib.sha256(repr((world, connected)).encode()).hexdigest()
        built, partial = self._folder / f"{name}.db", self._folder / f"{name}.partial"
        if not built.exists():
            with closing(_open(shutil.copy(self._empty, partial), world)) as sandbox:
                try:
                    _fill(sandbox, world, connected)
                except (ToolError, ValueError) as error:
                    raise ToolError(f"The world of {scenario.title} is faulty: {error}") from None
            partial.rename(built)
        return built

    @contextmanager
    def open(self, scenario: Scenario) -> Iterator[Sandbox]:
        with tempfile.TemporaryDirectory(dir=self._folder) as home:
            database = shutil.copy(self.build(scenario), Path(home, "deskhand.db"))
            with closing(_open(database, scenario.world, _source(scenario))) as sandbox:
                chat = _chat(sandbox, scenario.world) if "matrix" in scenario.connect else None
                if "wifi off" in scenario.fail:
                    sandbox.network.radio = Radio.OFF
                if "mailbox full" in scenario.fail:
                    sandbox.server.limit = sandbox.server.used()
                yield replace(sandbox, chat=chat)


def _open(database: Path | str, world: World, source: SimulatedSource | None = None) -> Sandbox:
    preferences = Preferences(day_first=world.day_first, facts=source)
    clock = Clock(world.now, world.zone)
    workspace = Workspace(Database(Path(database)), FEATURES, clock, lambda: preferences)
    network = SimulatedNetwork().install(workspace)
    server = SimulatedMail(network).install(workspace)
    for number, mail in enumerate(world.mail):
        server.add(_held(world, mail, number))
    return Sandbox(Toolbox(workspace), network, server, source)


def _source(scenario: Scenario) -> SimulatedSource | None:
    texts = {article.title: article.text for article in scenario.world.articles}
    if "kiwix" in scenario.connect:
        return SimulatedSource("kiwix", "http://kiwix.home.arpa", texts=texts)
    if "wikipedia" in scenario.connect:
        return SimulatedSource("wikipedia", "https://wikipedia.invalid", texts=texts)
    return None


def _chat(sandbox: Sandbox, world: World) -> SimulatedChat:
    chat = SimulatedChat.connect(sandbox.toolbox.workspace, "@me:scenario.invalid")
    for person in world.contacts:
        for matrix_id in person.matrix:
            chat.add_contact(person.name, matrix_id)
    for message in world.messages:
        chat.receive(message.sender, message.text, message.date.replace(tzinfo=world.zone))
    return chat


def _held(world: World, mail: Mail, number: int) -> ServerMessage:
    message = EmailMessage(policy.SMTP)
    message["From"], message["To"], message["Subject"] = mail.sender, world.address, mail.subject
    message["Date"] = mail.date.replace(tzinfo=world.zone)
    message["Message-ID"] = f"<{number}{ID_DOMAIN}>"
    message.set_content(mail.body)
    content = message.as_bytes()
    size = mail.kilobytes * 1000 or len(content)
    return ServerMessage(NAMES[mail.folder], content, size, () if mail.unread else (protocol.SEEN,))


def _fill(sandbox: Sandbox, world: World, connected: bool) -> None:
    workspace = sandbox.toolbox.workspace
    with workspace.writing() as ctx:
        _add_events(ctx, world.events)
        _add_alarms(ctx, world)
        _add_contacts(ctx, world)
        for draft in world.drafts:
            to = tuple(Party("", address) for address in draft.to)
            drafts.put(ctx, drafts.Draft(to, draft.subject, draft.body))
        if not connected:
            for mail, held in zip(world.mail, sandbox.server.held.values(), strict=True):
                parsed = parsing.parse(held.content)
                row = messages.store(ctx, parsed, held.content, size=held.size, folder=mail.folder)
                row.unread = mail.unread
            return
        config = {"display_name": "", "imap": NOWHERE, "smtp": NOWHERE}
        account = accounts.add(ctx, MAIL, world.address, "", config, secret=False)
    syncing.sync_account(workspace, account.id)


def _add_events(ctx: Context, events: list[Event]) -> None:
    if not events:
        return
    calendar = icalendar.Calendar()
    for number, event in enumerate(events):
        calendar.add_component(_component(ctx, event, str(number)))
    path = ctx.workspace.database.path.with_name("Personal.ics")
    path.write_bytes(calendar.to_ical())
    if skipped := import_ics(ctx, path, lambda done, total: None).skipped:
        raise ToolError(skipped[0])
    own = [str(number) for number, event in enumerate(events) if not event.foreign]
    ctx.db.execute(update(EventRow).where(EventRow.uid.in_(own)).values(foreign=False))


def _component(ctx: Context, event: Event, uid: str) -> icalendar.Event:
    start, length = event.start, timedelta(days=-(-event.minutes // 1440))
    if isinstance(start, datetime):
        start, length = start.replace(tzinfo=ctx.zone), timedelta(minutes=event.minutes)
    values = {"uid": uid, "summary": event.title, "dtstart": start, "dtend": start + length}
    values |= {"location": event.location, "description": event.notes}
    component = icalendar.Event()
    for name, value in values.items():
        if value:
            component.add(name, value)
    if event.repeat:
        component.add("rrule", icalendar.vRecur.from_ical(event.repeat))
    return component


def _add_alarms(ctx: Context, world: World) -> None:
    for one in world.alarms:
        if one.kind is AlarmKind.TIMER:
            store.start_timer(ctx, one.at - world.now, one.label)
        else:
            store.create(ctx, one.kind, one.at, one.label, one.repeat or None, None, one.foreign)


def _add_contacts(ctx: Context, world: World) -> None:
    for one in world.contacts:
        reach = tuple(one.email), tuple(one.phone)
        contact = Contact(one.name, *reach, nicknames=tuple(one.nickname), birthday=one.birthday)
        saved = contacts.get(ctx, contacts.save(ctx, contact).card.items[0].ref)
        ctx.db.execute(update(ContactRow).filter_by(id=saved.id).values(imported=one.foreign))

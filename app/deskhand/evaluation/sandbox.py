"""A scenario's world, built in a throwaway home with a simulated network and servers."""

import hashlib
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from sqlalchemy import update

from deskhand.evaluation import encoding
from deskhand.evaluation.scenario import Scenario, World
from deskhand.settings import Preferences
from deskhand_tools.accounts import store as accounts
from deskhand_tools.accounts import syncing
from deskhand_tools.alarms import store
from deskhand_tools.alarms.alarm import AlarmKind
from deskhand_tools.availability import simulated as free_busy
from deskhand_tools.calendar.importing import import_ics
from deskhand_tools.contacts import store as contacts
from deskhand_tools.contacts.contact import Contact
from deskhand_tools.core.clock import Clock
from deskhand_tools.core.result import Kind
from deskhand_tools.core.toolbox import Toolbox
from deskhand_tools.core.workspace import Context, Workspace
from deskhand_tools.errors import ToolError
from deskhand_tools.features import FEATURES
from deskhand_tools.mail import MAIL, drafts, messages
from deskhand_tools.mail.mime import parsing
from deskhand_tools.mail.simulated import SimulatedMail
from deskhand_tools.matrix.simulated import SimulatedChat
from deskhand_tools.network.backend import Radio
from deskhand_tools.network.simulated import SimulatedNetwork
from deskhand_tools.storage.database import Database
from deskhand_tools.storage.tables.calendar import EventRow
from deskhand_tools.storage.tables.contacts import ContactRow
from deskhand_tools.tasks import lists
from deskhand_tools.tasks import rows as task_rows
from deskhand_tools.tasks import store as tasks
from deskhand_tools.tasks.task import Fields
from deskhand_tools.text.addresses import Party
from deskhand_tools.wikipedia.simulated import SimulatedSource

NOWHERE = {"host": "mail.invalid", "port": 1}


@dataclass(frozen=True)
class Sandbox:
    """`given_tasks` has the refs of the tasks that the world began with."""

    toolbox: Toolbox
    network: SimulatedNetwork
    server: SimulatedMail
    source: SimulatedSource | None = None
    chat: SimulatedChat | None = None
    given_tasks: frozenset[str] = frozenset()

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
                if "free-busy" in scenario.connect:
                    known = (it for one in scenario.world.contacts for it in one.email)
                    colleagues = {it for it in known if it.endswith("@example.com")}
                    free_busy.connect(sandbox.toolbox.workspace, colleagues)
                if "wifi off" in scenario.fail:
                    sandbox.network.radio = Radio.OFF
                if "mailbox full" in scenario.fail:
                    sandbox.server.limit = sandbox.server.used()
                with sandbox.toolbox.workspace.reading() as ctx:
                    given = frozenset(one.ref for one in task_rows.load(ctx, task_rows.EVERY))
                yield replace(sandbox, chat=chat, given_tasks=given)


def _open(database: Path | str, world: World, source: SimulatedSource | None = None) -> Sandbox:
    preferences = Preferences(day_first=world.day_first, facts=source)
    clock = Clock(world.now, world.zone)
    workspace = Workspace(Database(Path(database)), FEATURES, clock, lambda: preferences)
    network = SimulatedNetwork().install(workspace)
    server = SimulatedMail(network).install(workspace)
    for number, mail in enumerate(world.mail):
        server.add(encoding.message(world, mail, number))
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


def _fill(sandbox: Sandbox, world: World, connected: bool) -> None:
    workspace = sandbox.toolbox.workspace
    with workspace.writing() as ctx:
        _add_events(ctx, world)
        _add_alarms(ctx, world)
        _add_tasks(ctx, world)
        _add_contacts(ctx, world)
        for draft in world.drafts:
            to, cc = (tuple(Party("", one) for one in people) for people in (draft.to, draft.cc))
            drafts.put(ctx, drafts.Draft(to, draft.subject, draft.body, cc))
        if not connected:
            for mail, held in zip(world.mail, sandbox.server.held.values(), strict=True):
                parsed = parsing.parse(held.content)
                row = messages.store(ctx, parsed, held.content, size=held.size, folder=mail.folder)
                row.unread = mail.unread
            return
        config = {"display_name": "", "imap": NOWHERE, "smtp": NOWHERE}
        account = accounts.add(ctx, MAIL, world.address, "", config, secret=False)
    syncing.sync_account(workspace, account.id)


def _add_events(ctx: Context, world: World) -> None:
    if not world.events:
        return
    events = {str(number): event for number, event in enumerate(world.events)}
    path = ctx.workspace.database.path.with_name("Personal.ics")
    path.write_bytes(encoding.calendar(world, events))
    if skipped := import_ics(ctx, path, lambda done, total: None).skipped:
        raise ToolError(skipped[0])
    own = [uid for uid, event in events.items() if not (event.foreign or event.organiser)]
    ctx.db.execute(update(EventRow).where(EventRow.uid.in_(own)).values(foreign=False))


def _add_alarms(ctx: Context, world: World) -> None:
    for one in world.alarms:
        if one.kind is AlarmKind.TIMER:
            ref = store.start_timer(ctx, one.at - world.now, one.label).card.items[0].ref
            if one.paused:
                store.pause(ctx, int(ref.removeprefix(Kind.ALARM)))
        else:
            store.create(ctx, one.kind, one.at, one.label, one.repeat or None, None, one.foreign)


def _add_tasks(ctx: Context, world: World) -> None:
    for one in world.tasks:
        due = one.due and encoding.zoned(world, one.due)
        rings = (one.rings.replace(tzinfo=world.zone),) if one.rings else ()
        within = lists.called(ctx, one.list).id
        fields = Fields(one.title, due, one.repeat or None, rings, one.notes, list_id=within)
        ref = tasks.add(ctx, fields).card.items[0].ref
        if one.done:
            tasks.complete(ctx, ref)


def _add_contacts(ctx: Context, world: World) -> None:
    for one in world.contacts:
        reach = tuple(one.email), tuple(one.phone)
        contact = Contact(one.name, *reach, nicknames=tuple(one.nickname), birthday=one.birthday)
        saved = contacts.get(ctx, contacts.write(ctx, contact).card.items[0].ref)
        ctx.db.execute(update(ContactRow).filter_by(id=saved.id).values(imported=one.foreign))

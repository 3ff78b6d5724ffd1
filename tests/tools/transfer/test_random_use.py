"""Under random imports, syncs, removals, undos, restores and kills, nothing is lost or doubled.

`mail/imap/test_random_syncs.py` does the same with a real mail server.
"""

import random
import zipfile
from contextlib import contextmanager, suppress
from datetime import date

import pytest

from deskhand_tools.accounts import removal, store
from deskhand_tools.accounts.syncing import sync_all
from deskhand_tools.calendar import CALDAV
from deskhand_tools.core.activity import Origin
from deskhand_tools.errors import ToolError
from deskhand_tools.mail import archive_delete, messages
from deskhand_tools.mail.simulated import ServerMessage, SimulatedMail
from deskhand_tools.network.simulated import SimulatedNetwork
from deskhand_tools.transfer import backup, exporting
from deskhand_tools.transfer.importing import import_files
from tests.support.dav_server import PASSWORD, DavServer, event
from tests.support.homes import prepare

USER = Origin("window")
NOWHERE = {"host": "mail.invalid", "port": 993, "security": "tls"}
FILES = {
    **{f"e{n}.ics": event(f"e{n}", f"e{n}.ics") for n in range(4)},
    **{f"c{n}.vcf": f"BEGIN:VCARD\nFN:c{n}.vcf\nTEL:555010{n}\nEND:VCARD\n" for n in range(4)},
    **{f"m{n}.eml": f"From: a@example.org\nSubject: m{n}.eml\n\nHi\n" for n in range(4)},
}
MAIL = [name for name in FILES if name.endswith(".eml")]


class Killed(BaseException):
    """Like the end of the process, nothing catches it and the open transaction is lost."""


class World:
    """Each step acts on the real thing, and notes what should be true afterwards.

    Things are known by their file's name. `changes` holds what each change added and removed.
    """

    def __init__(self, services, dav, folder, chance):
        self.services, self.dav, self.folder, self.chance = services, dav, folder, chance
        self.workspace, self.toolbox = services.workspace, services.toolbox
        self.server = SimulatedMail(SimulatedNetwork()).install(self.workspace)
        self.own, self.served, self.changes = set(), {"w0"}, {}
        dav.add_calendar("Work")
        dav.put(event("w0", "w0"))  # A calendar that loses every event stops syncing.

    def listed(self):
        with self.workspace.reading() as ctx:
            data = exporting.as_json(ctx, date(2026, 10, 1), date(2026, 11, 1))
        kinds = (("events", "title"), ("contacts", "name"), ("messages", "subject"))
        return sorted(item[key] for kind, key in kinds for item in data[kind])

    def accounts(self):
        with self.workspace.reading() as ctx:
            return store.list_all(ctx)

    @contextmanager
    def killed(self):
        """Just before one of the next commits."""
        database = self.workspace.database
        writing, left = database.writing, iter(range(self.chance.randrange(5), -1, -1))

        @contextmanager
        def doomed(*arguments):
            with writing(*arguments) as db:
                yield db
                if not next(left, 0):
                    raise Killed

        with pytest.MonkeyPatch.context() as patch, suppress(Killed):
            patch.setattr(database, "writing", doomed)
            yield

    def load(self, progress=lambda *_: None):
        names = self.chance.sample(sorted(FILES), 4)
        with zipfile.ZipFile(self.folder / "in.zip", "w") as zipped:
            for name in names:
                zipped.writestr(name, FILES[name])
        result, _ = import_files(self.toolbox, [self.folder / "in.zip"], USER, progress)
        if result.change_id:
            self.changes[result.change_id] = set(names) - self.own, set()
        self.own |= set(names)

    def killed_load(self):
        def die(name, done, total):
            if done > total / 2:
                raise Killed

        with pytest.raises(Killed):
            self.load(die)

    def delete_mail(self):
        with self.workspace.reading() as ctx:
            found = [one for one in messages.list_all(ctx) if not one.account_id]
        if found:
            one = self.chance.choice(found)
            result = self.toolbox.perform(
                "delete", lambda c: archive_delete.delete(c, [one.id]), USER
            )
            self.changes[result.change_id] = set(), {one.subject}
            self.own.remove(one.subject)

    def undo(self):
        """Of any change. Only one that a later change builds on may be refused."""
        if not self.changes:
            return
        change_id = self.chance.choice(sorted(self.changes))
        try:
            self.toolbox.undo(USER, change_id)
        except ToolError:
            assert change_id != max(self.changes)
            return
        if self.chance.random() < 0.3:
            self.toolbox.redo()
            return
        added, removed = self.changes.pop(change_id)
        self.own = (self.own - added) | removed

    def change_servers(self):
        name = self.chance.choice([*MAIL, "w1", "w2"])
        self.served ^= {name}
        if name not in MAIL:
            self.dav.put(event(name, name)) if name in self.served else self.dav.delete(name)
        elif name in self.served:
            self.server.add(ServerMessage("INBOX", FILES[name].encode(), len(FILES[name])))
        else:
            held = self.server.held
            del held[next(uid for uid in held if name.encode() in held[uid].content)]

    def sync(self):
        kinds = {account.kind for account in self.accounts()}
        if CALDAV not in kinds:
            self.dav.connect(self.workspace)
        if "mail" not in kinds:
            with self.workspace.writing() as ctx:
                config = {"display_name": "", "imap": NOWHERE, "smtp": NOWHERE}
                store.add(ctx, "mail", "me@example.org", "", config, secret=False)
        assert {report.problem for report in sync_all(self.workspace)} == {""}
        assert self.listed() == sorted(self.own | self.served)

    def killed_sync(self):
        with self.killed():
            sync_all(self.workspace)

    def remove_accounts(self):
        with self.killed():
            removal.remove(self.workspace, self.accounts()[0].id) if self.accounts() else None
        for account in self.accounts():
            removal.remove(self.workspace, account.id)
        assert self.listed() == sorted(self.own)

    def restore(self):
        paths, before, target = self.services.paths, self.listed(), self.folder / "backup.zip"
        backup.create(paths.database, paths.settings, target)
        self.toolbox.call("add_contact", {"name": "Later", "phone": "555 0199"}, USER)
        backup.restore(target, paths.database, paths.settings, self.services.clock.now(), no_faults)
        target.unlink()
        assert self.listed() == before


def no_faults(settings):
    return []


@pytest.mark.parametrize("seed", [5])
def test_nothing_is_lost_or_doubled(services, tmp_path, monkeypatch, seed):
    prepare(services.paths)
    with DavServer(tmp_path) as dav:
        monkeypatch.setenv("DESKHAND_PASSWORD", PASSWORD)
        world = World(services, dav, tmp_path, random.Random(seed))
        steps = [world.load, world.delete_mail, world.undo, world.change_servers] * 7
        steps += [world.sync, world.killed_sync, world.killed_load, world.remove_accounts] * 2
        steps.append(world.restore)
        world.chance.shuffle(steps)
        for step in (*steps, world.sync):
            step()
            listed = world.listed()
            assert len(listed) == len(set(listed))
            assert world.own <= set(listed)


def test_undo_does_not_double_mail_that_was_imported_again(toolbox, call, tmp_path):
    (tmp_path / "a.eml").write_text(FILES["m0.eml"])
    import_files(toolbox, [tmp_path / "a.eml"], USER)
    deleted = call("delete_mail", message="m1")
    import_files(toolbox, [tmp_path / "a.eml"], USER)
    with pytest.raises(ToolError, match="here already"):
        toolbox.undo(USER, deleted.change_id)

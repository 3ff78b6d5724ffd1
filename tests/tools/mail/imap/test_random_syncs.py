"""Under random imports, syncs, removals, undos and kills, no mail is lost and none is doubled."""

import random
from contextlib import contextmanager, suppress

import pytest

from deskhand_tools.accounts import removal, store
from deskhand_tools.core.activity import Origin
from deskhand_tools.mail.connecting import connect_mail
from deskhand_tools.mail.imap import downloading, fetching, reconcile
from tests.support.mail_servers import ADDRESS, HOST, PASSWORD, USER, letter

LETTERS = {f"Letter {number}": letter(f"Letter {number}") for number in range(10)}
MAILBOXES = ("INBOX", "Archive", "Projects")


class Killed(BaseException):
    """Like the end of the process, nothing catches it and the open transaction is lost."""


@contextmanager
def killed_at(database, commit):
    writing, left = database.writing, iter(range(commit, -1, -1))

    @contextmanager
    def doomed(*arguments):
        with writing(*arguments) as db:
            yield db
            if not next(left, 0):
                raise Killed

    with pytest.MonkeyPatch.context() as patch, suppress(Killed):
        patch.setattr(database, "writing", doomed)
        yield


class World:
    """Each step acts on the real thing, and notes what should be true afterwards."""

    def __init__(self, desk, mail, chance):
        self.desk, self.mail, self.chance = desk, mail, chance
        self.imports, self.served = [], {}

    def imported(self):
        return set().union(*self.imports)

    def listed(self):
        return sorted(one.subject for one in self.desk.messages())

    def load(self):
        subjects = set(self.chance.sample(sorted(LETTERS), 3))
        separator = b"From - Fri Oct 16 06:00:00 2026\r\n"
        self.desk.load(b"".join(separator + LETTERS[one] + b"\r\n" for one in subjects), ".mbox")
        if new := subjects - self.imported():
            self.imports.append(new)

    def undo(self):
        if self.imports:
            self.desk.toolbox.undo(Origin("window"))
            self.imports.pop()

    def change_server(self):
        """As another program would: each of some letters arrives, moves or is expunged."""
        for subject in self.chance.sample(sorted(LETTERS), 4):
            if mailbox := self.served.pop(subject, None):
                with self.mail.imap.client() as client:
                    client.select_folder(mailbox)
                    client.delete_messages(client.search(["SUBJECT", subject]))
                    client.expunge()
            if self.chance.random() < 0.7:
                self.served[subject] = self.chance.choice(MAILBOXES)
                self.mail.imap.add(LETTERS[subject], self.served[subject])

    def sync(self):
        assert self.desk.sync().problem == ""
        assert self.listed() == sorted(self.imported() | set(self.served))

    def killed_sync(self):
        with killed_at(self.desk.workspace.database, self.chance.randrange(10)):
            self.desk.sync()

    def reconnect(self):
        workspace, (account,) = self.desk.workspace, self.desk.read(store.list_all)
        with killed_at(workspace.database, self.chance.randrange(8)):
            removal.remove(workspace, account.id)
            assert self.listed() == sorted(self.imported())
        servers = {"imap": f"{HOST}:{self.mail.imap.port}", "smtp": f"{HOST}:{self.mail.smtp.port}"}
        connect_mail(workspace, ADDRESS, PASSWORD, user=USER, allow_plain=True, **servers)


@pytest.mark.parametrize("seed", [1])
def test_no_mail_is_lost_or_doubled(desk, dovecot_mail, monkeypatch, seed):
    for module, name in ((fetching, "BATCH"), (downloading, "BATCH"), (reconcile, "ROWS_AT_ONCE")):
        monkeypatch.setattr(module, name, 2)
    world = World(desk, dovecot_mail, random.Random(seed))
    steps = [world.load, world.change_server, world.sync, world.killed_sync] * 5
    steps += [world.undo, world.reconnect] * 3
    world.chance.shuffle(steps)
    for step in (*steps, world.sync):
        step()
        listed = world.listed()
        assert len(listed) == len(set(listed))
        assert world.imported() <= set(listed)

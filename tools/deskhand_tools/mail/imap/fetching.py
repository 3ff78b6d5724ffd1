"""One round of bringing an account's local copy in line with its server. It only reads.

What is missing is found by comparing, so a round that is cut short leaves nothing to repair.
"""

import random
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass

from imapclient import IMAPClient
from imapclient.exceptions import IMAPClientAbortError, IMAPClientError

from deskhand_tools.accounts import locks, store
from deskhand_tools.accounts.progress import SyncProgress
from deskhand_tools.core.workspace import Workspace
from deskhand_tools.errors import ToolError
from deskhand_tools.mail import account
from deskhand_tools.mail.account import MailAccount
from deskhand_tools.mail.imap import downloading, folders, protocol, reconcile
from deskhand_tools.mail.imap.downloading import BATCH, Download, Place
from deskhand_tools.mail.imap.reconcile import Difference
from deskhand_tools.mail.link import signed_in
from deskhand_tools.mail.search import coverage
from deskhand_tools.mail.search.coverage import Coverage
from deskhand_tools.storage.tables.mail import MessageRow

ROUND_SECONDS = 30.0  # Then other accounts, the outbox and new mail have their turn.
MAX_REFUSED_IN_A_ROW = 25
MAX_REFUSED_AGAIN = 5
CHANGED = "The mailbox changed while it was being fetched. Sync again."


def fetch_round(workspace: Workspace, own: MailAccount, progress: SyncProgress) -> None:
    """Fetch the newest mail of every folder, then older mail until the round's time is up."""
    with ExitStack() as session:
        _Round(workspace, own, progress, session).run()


def note_quota(workspace: Workspace, client: IMAPClient, account_id: int) -> None:
    quota = protocol.quota(client)
    with workspace.writing() as ctx:
        before = store.get(ctx, account_id).config.get("quota")
        cleared = {"full": False} if quota and before and quota[0] < before[0] else {}
        store.configure(ctx, account_id, None, quota=quota, **cleared)


@dataclass
class _Backlog:
    """The UIDs that one mailbox has and the local copy lacks."""

    difference: Difference
    waiting: set[int]
    refused: set[int]

    @property
    def place(self) -> Place:
        return self.difference.place

    def batches(self) -> list[list[int]]:
        uids = [uid for uid in self.difference.missing if uid in self.waiting]
        return [uids[start : start + BATCH] for start in range(0, len(uids), BATCH)]

    def is_new(self, uid: int) -> bool:
        """Whether it came after what is here, or is the first of a small mailbox."""
        highest = self.difference.highest
        return uid > highest if highest else self.difference.total <= BATCH


class _Round:
    def __init__(
        self, workspace: Workspace, own: MailAccount, progress: SyncProgress, session: ExitStack
    ) -> None:
        self._workspace, self._own, self._progress = workspace, own, progress
        self._session = session
        self._backlogs: list[_Backlog] = []
        self._unopened = self._left_out = self._refused_in_a_row = 0
        self._connect()

    def run(self) -> None:
        self._compare()
        if not 0 < sum(len(backlog.waiting) for backlog in self._backlogs) <= BATCH:
            self._save()  # A few new messages will be here before a note of them could be read.
        note_quota(self._workspace, self._client, self._own.id)
        refused_before = [(backlog, sorted(backlog.refused)) for backlog in self._backlogs]
        deadline = time.monotonic() + ROUND_SECONDS
        stopped = self._progress.stop.is_set()
        for backlog, uids in self._only_new() if stopped else self._newest_first():
            if self._progress.stop.is_set() and not stopped:
                break
            self._fetch(backlog, uids)
            if time.monotonic() > deadline and any(one.waiting for one in self._backlogs):
                self._progress.unfinished.add(self._own.id)
                return
        self._save()
        for backlog, uids in refused_before:
            self._retry(backlog, uids)

    def _connect(self) -> None:
        self._session.close()
        self._client = self._session.enter_context(signed_in(self._workspace, self._own))
        self._selected: Place | None = None

    def _compare(self) -> None:
        workspace, own = self._workspace, self._own
        with locks.holding(workspace, "mailbox"):
            layout = folders.layout(self._client)
            with workspace.writing() as ctx:
                labels = protocol.is_gmail(self._client)
                store.configure(ctx, own.id, mailboxes=layout.main, labels=labels)
            elsewhere = MessageRow.mailbox.not_in(layout.fetched)
            reconcile.forget(workspace, MessageRow.account_id == own.id, elsewhere)
        earlier = (coverage.of(own.entry) or Coverage()).refused
        for mailbox, folder in layout.fetched.items():
            try:
                with locks.holding(workspace, "mailbox"):
                    found = reconcile.compare(workspace, self._client, own.id, folder, mailbox)
            except IMAPClientError as error:
                if mailbox == "INBOX":
                    raise
                self._recover(error)
                self._unopened += 1
                continue
            refused = set(earlier.get(mailbox, ())).intersection(found.missing)
            self._backlogs.append(_Backlog(found, set(found.missing) - refused, refused))
        self._left_out = sum(map(self._size, layout.left_out))
        if layout.all_mail and not self._unopened:
            total = sum(backlog.difference.total for backlog in self._backlogs)
            self._left_out = max(self._left_out, self._size(layout.all_mail) - total)

    def _size(self, mailbox: str) -> int:
        try:
            return int(self._client.select_folder(mailbox, readonly=True)[b"EXISTS"])
        except IMAPClientError as error:
            self._recover(error)
            return 0

    def _newest_first(self) -> Iterator[tuple[_Backlog, list[int]]]:
        planned = [(backlog, backlog.batches()) for backlog in self._backlogs]
        for part in (slice(1), slice(1, None)):
            for backlog, batches in planned:
                yield from ((backlog, batch) for batch in batches[part])

    def _only_new(self) -> Iterator[tuple[_Backlog, list[int]]]:
        for backlog in self._backlogs:
            if new := sorted(filter(backlog.is_new, backlog.waiting))[-BATCH:]:
                yield backlog, new

    def _fetch(self, backlog: _Backlog, uids: Sequence[int]) -> None:
        """Fetch a batch, then singly what did not come, since one bad message fails them all."""
        for uid in self._request(backlog, uids):
            if len(uids) > 1 and not self._request(backlog, [uid]):
                continue
            backlog.waiting.discard(uid)
            if self._is_there(backlog.place, uid):
                backlog.refused.add(uid)
                self._refused_in_a_row += 1
            self._save()
            if self._refused_in_a_row >= MAX_REFUSED_IN_A_ROW:
                raise ToolError(f"{self._own.imap} does not hand over mail now. Try again later.")

    def _retry(self, backlog: _Backlog, uids: list[int]) -> None:
        """Ask again for what was refused, in random order so that none blocks the others."""
        failures = 0
        for uid in random.sample(uids, len(uids)):
            if failures == MAX_REFUSED_AGAIN or self._progress.stop.is_set():
                return
            failures += len(self._request(backlog, [uid]))

    def _request(self, backlog: _Backlog, uids: Sequence[int]) -> list[int]:
        """Fetch and store them. Returns those that did not come."""
        came: set[int] = set()
        self._select(backlog.place)
        try:
            for downloads in downloading.download(self._client, uids):
                came.update(downloads)
                self._store(backlog, downloads)
        except IMAPClientError as error:
            self._recover(error)
        return [uid for uid in uids if uid not in came]

    def _recover(self, error: IMAPClientError) -> None:
        """Go on after a failure that concerns one message or mailbox. Dovecot hangs up on those."""
        if protocol.is_busy(error):
            raise error
        if isinstance(error, IMAPClientAbortError):
            self._connect()

    def _select(self, place: Place) -> None:
        if self._selected != place:
            state = self._client.select_folder(place.mailbox, readonly=True)
            if state[b"UIDVALIDITY"] != place.validity:
                raise ToolError(CHANGED)
            self._selected = place

    def _is_there(self, place: Place, uid: int) -> bool:
        self._select(place)
        return uid in self._client.search(["UID", uid])

    def _store(self, backlog: _Backlog, downloads: dict[int, Download]) -> None:
        backlog.waiting.difference_update(downloads)
        backlog.refused.difference_update(downloads)
        with self._workspace.writing() as ctx:
            now = account.get(ctx, self._own.id)
            if (now.imap.host, now.entry.user) != (self._own.imap.host, self._own.entry.user):
                raise ToolError(CHANGED)
            self._progress.fetched[now.id] += downloading.keep(ctx, backlog.place, downloads)
            coverage.save(ctx, now.id, self._coverage())
        if downloads:
            self._refused_in_a_row = 0
        self._report()

    def _save(self) -> None:
        with self._workspace.writing() as ctx:
            coverage.save(ctx, self._own.id, self._coverage())
        self._report()

    def _report(self) -> None:
        """Report progress, from when there is enough to wait for until the end."""
        progress, own = self._progress, self._own
        total = sum(backlog.difference.total for backlog in self._backlogs)
        waiting = sum(len(backlog.waiting) for backlog in self._backlogs)
        if waiting > BATCH:
            progress.reporting.add(own.id)
        if own.id in progress.reporting and total:
            progress.report(own.address, total - waiting, total)
        if not waiting:
            progress.reporting.discard(own.id)

    def _coverage(self) -> Coverage:
        waiting: Counter[str] = Counter()
        for backlog in self._backlogs:
            waiting[backlog.place.folder] += len(backlog.waiting)
        refused = {one.place.mailbox: sorted(one.refused) for one in self._backlogs if one.refused}
        return Coverage(dict(waiting), refused, self._unopened, self._left_out)

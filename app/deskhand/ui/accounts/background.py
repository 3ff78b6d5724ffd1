"""Syncs the accounts: at the start, every few minutes, when the network returns, and on request."""

import threading
from collections.abc import Collection
from datetime import UTC, datetime, timedelta
from functools import partial

from PySide6.QtCore import QObject, QTimer

from deskhand.ui.kit.toast import FAILURE_SHOWN_MS, Notice
from deskhand.ui.shell import Shell
from deskhand.ui.threads.jobs import explain
from deskhand_tools.accounts import store
from deskhand_tools.accounts.progress import SyncProgress
from deskhand_tools.network.backend import Status
from deskhand_tools.network.system import NETWORK

NETWORK_EVERY = timedelta(seconds=10)
AFTER_A_CHANGE_MS = 1500


class BackgroundSync(QObject):
    """Runs the syncs on a thread that quitting does not wait for: one survives being cut short.

    The times are compared with the wall clock, so a sync follows at once on waking from sleep.
    """

    def __init__(self, shell: Shell) -> None:
        super().__init__(shell)
        self.shell = shell
        self.running = False
        self._again: bool | None = None  # A sync that is owed, and whether it is eager.
        self._connected = self._offline = self._probing = False
        self._synced = self._probed = self._now()
        self._fault = ""
        self._progress = SyncProgress(self._report)
        self._told: set[object] = set()
        self._pause = QTimer(self, singleShot=True, interval=FAILURE_SHOWN_MS)
        self._pause.timeout.connect(self._tell)
        # The user's own edit can meet a conflict too, and they should not wait for a sync to hear.
        self._changed = QTimer(self, singleShot=True, interval=AFTER_A_CHANGE_MS)
        self._changed.timeout.connect(self._after_a_change)
        shell.changed.connect(lambda: self._connected and self._changed.start())
        shell.sync_requested.connect(self._requested)
        shell.sync_stop_requested.connect(self._progress.stop.set)
        shell.ticked.connect(self._tick)
        self.sync()

    def sync(self, eager: bool = False) -> None:
        """Sync now, or after the one that runs. With `eager`, what was put off is tried at once."""
        if self.running:
            self._again = eager or bool(self._again)
            return
        self.running, self._synced = True, self._now()
        self.shell.read(store.list_all, partial(self._start, eager), self._finish, self)

    def _requested(self) -> None:
        """Sync at the user's request, which alone resumes a fetch that they stopped."""
        self._progress.stop.clear()
        self.sync(eager=True)

    def _report(self, name: str, done: int, total: int) -> None:
        """Pass progress from the sync's thread to the window."""
        self.shell.jobs.post(partial(self.shell.fetching.emit, done, total))

    def _now(self) -> datetime:
        return self.shell.now().astimezone(UTC)

    def _start(self, eager: bool, accounts: list[store.Account]) -> None:
        self._connected = bool(accounts)
        if not accounts:
            self._finish("")
            return
        self.shell.syncing.emit(True)
        self._probe()
        self._begin_round(eager)

    def _begin_round(self, eager: bool, only: Collection[int] = ()) -> None:
        threading.Thread(target=self._work, args=(eager, only), name="sync", daemon=True).start()

    def _work(self, eager: bool, only: Collection[int]) -> None:
        fault = ""
        try:
            from deskhand_tools.accounts.syncing import sync_round

            sync_round(self.shell.services.workspace, self._progress, eager, only=only)
        except Exception as error:
            fault = "" if self.shell.closing.is_set() else explain(error)
        self.shell.jobs.post(partial(self._finish, fault))

    def _finish(self, fault: str) -> None:
        """End a round. A `fault` stopped every account; each keeps its own problem otherwise."""
        unfinished = set() if self._progress.stop.is_set() else set(self._progress.unfinished)
        if unfinished and self._connected and not fault:
            self._go_on(unfinished)
            return
        self.running, self._synced = False, self._now()
        if fault not in ("", self._fault):
            self.shell.fail(f"Accounts were not synced. {fault}")
        self._fault = fault
        if self._connected:
            self.shell.syncing.emit(False)
            self.shell.poll()
            self._pause.stop()
            self._tell()
        again, self._again = self._again, None
        if again is not None:
            self.sync(again)

    def _go_on(self, unfinished: set[int]) -> None:
        """Begin a large mailbox's next round. The other accounts join in when their sync is due."""
        again, self._again = self._again, None
        if again is not None or self._is_due():
            self._synced, unfinished = self._now(), set()
        self._tell()
        self._begin_round(bool(again), unfinished)

    def _is_due(self) -> bool:
        every = timedelta(minutes=max(1, self.shell.settings.sync_minutes))
        return abs(self._now() - self._synced) >= every

    def _tick(self) -> None:
        if self._is_due() and not self.running:
            self.sync()
        elif self._connected and abs(self._now() - self._probed) >= NETWORK_EVERY:
            self._probe()

    def _probe(self) -> None:
        """Ask the system for the network's state. Nothing is sent."""
        if not self._probing:
            self._probing, self._probed = True, self._now()
            workspace = self.shell.services.workspace
            self.shell.run(lambda: NETWORK.of(workspace).status(), self._follow, self._unknown)

    def _follow(self, status: Status) -> None:
        was_offline, self._offline, self._probing = self._offline, status.offline, False
        if was_offline and not status.offline:
            self.sync()

    def _unknown(self, message: str) -> None:
        self._probing = False  # The status strip reports this; the timed sync goes on.

    def _after_a_change(self) -> None:
        if self.shell.jobs.is_idle():
            self._tell(conflicts_only=True)
        else:
            self._changed.start()  # The change's own receipt would replace the notice.

    def _tell(self, conflicts_only: bool = False) -> None:
        """Announce each issue once, and one at a time, since a toast replaces the one before."""
        from deskhand.ui.accounts.attention import issues
        from deskhand.ui.accounts.issue import Cause, Issue

        def tell(found: list[Issue]) -> None:
            self._told &= set(found)
            new = [issue for issue in found if issue not in self._told]
            new = [one for one in new if one.cause is Cause.CONFLICT or not conflicts_only]
            if not new:
                return
            first = new[0]
            alike = [issue for issue in new if issue.cause == first.cause]
            self._told.update(alike)
            more = f" There are {len(alike) - 1:,} more in Settings, Accounts." if alike[1:] else ""
            action = partial(first.settle, self.shell)
            self.shell.noticed.emit(Notice(first.text + more, first.button, action, failed=True))
            self._pause.start()

        self.shell.read(issues, tell, owner=self)

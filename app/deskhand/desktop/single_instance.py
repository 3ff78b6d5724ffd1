"""One running app per data folder, and a way for later launches to reach it.

A launch sends one line: a word, perhaps `token=` and an activation token, then any paths, all
percent-encoded. It waits for the app's one-line answer, because Windows discards what a busy app
has not read when the sender leaves.
"""

import hashlib
import os
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import quote_from_bytes, unquote_to_bytes

from PySide6.QtCore import QLockFile, QObject, Signal
from PySide6.QtNetwork import QLocalServer, QLocalSocket

from deskhand_tools.errors import StorageError, ToolError

WAIT_SECONDS = 5.0
ANSWER_MS = 30_000  # An app that has just begun to listen may still be upgrading its database.
MAX_MESSAGE = 16_000_000
MAX_SOCKET_PATH = 80  # Unix allows about 104 bytes, and Qt first binds a somewhat longer name.
TOKEN_VARIABLE = "XDG_ACTIVATION_TOKEN"  # On Wayland, a launcher's leave to take the focus.
TOKEN_FIELD = "token="  # No encoded path has an "=".
NO_ANSWER = "Deskhand is already running, but does not answer."
NOT_TAKEN = (
    "The running Deskhand did not take the files: it is busy."
    " Drop them on its window, or quit it and try again."
)


class Instance(QObject):
    """The app's claim on a data folder, and its listener for later launches.

    Attributes:
        answers: The words that are questions, each with what gives its one-line answer.
    """

    told = Signal(str)
    handed = Signal(object)

    def __init__(self, home: Path) -> None:
        super().__init__()
        self.answers: dict[str, Callable[[], str]] = {}
        self._home = home
        self._lock = QLockFile(str(home / "window.lock"))
        self._lock.setStaleLockTime(0)  # Stale only once its process has gone, however old.
        self._server = QLocalServer(self)
        self._server.setSocketOptions(QLocalServer.SocketOption.UserAccessOption)
        self._server.newConnection.connect(self._accept)

    def claim_or_tell(self, word: str, files: Sequence[Path] = ()) -> bool:
        """True if this process is now the app. Otherwise the running one has been told."""
        self._home.mkdir(mode=0o700, parents=True, exist_ok=True)
        deadline = time.monotonic() + WAIT_SECONDS
        while not self._lock.tryLock(0):
            if self._lock.error() != QLockFile.LockError.LockFailedError:
                raise StorageError(f"{self._home} cannot be written to. Is the disk full?")
            if time.monotonic() > deadline:
                raise StorageError(NO_ANSWER)
            if tell(self._home, word, files):
                return False
            time.sleep(0.05)  # The other process is just starting, or just leaving.
        QLocalServer.removeServer(_address(self._home))
        # Some file systems hold no sockets. The app is still of use there.
        if not self._server.listen(_address(self._home)):
            self._server.listen(_name(self._home))
        return True

    def release(self) -> None:
        self._server.close()
        self._lock.unlock()

    def _accept(self) -> None:
        while socket := self._server.nextPendingConnection():
            # Read as it arrives, so that a slow launch cannot stall the window.
            socket.readyRead.connect(self._more_arrived)
            socket.disconnected.connect(socket.deleteLater)
            self._read(socket)

    def _more_arrived(self) -> None:
        if isinstance(socket := self.sender(), QLocalSocket):
            self._read(socket)

    def _read(self, socket: QLocalSocket) -> None:
        while socket.canReadLine():
            word, *fields = _read_line(socket).split(" ")
            if answer := self.answers.get(word):
                _write_line(socket, answer())
            else:
                self._take(word, fields)
                _write_line(socket, "taken")
        if socket.bytesAvailable() > MAX_MESSAGE:
            socket.abort()

    def _take(self, word: str, fields: list[str]) -> None:
        has_token = fields and fields[0].startswith(TOKEN_FIELD)
        with _activation_token(_decode(fields.pop(0)[len(TOKEN_FIELD) :]) if has_token else ""):
            self.told.emit(word)
        if fields:
            self.handed.emit([Path(_decode(path)) for path in fields])


def tell(home: Path, word: str, files: Sequence[Path] = ()) -> bool:
    """Send a word and files, and wait until the app has taken them.

    False if no app listens, or it quits meanwhile. `ToolError` if it stays busy.
    """
    token = os.environ.get(TOKEN_VARIABLE)
    line = " ".join(
        [word, *([TOKEN_FIELD + _encode(token)] if token else ()), *map(_encode, files)]
    )
    if len(line) > MAX_MESSAGE:
        raise ToolError("Those are too many files to open at once. Open their folder instead.")
    if not (socket := _connect(home)):
        return False
    _let_it_take_the_focus()
    _write_line(socket, line)
    taken = _answer(socket, ANSWER_MS) is not None
    busy = not taken and socket.state() == QLocalSocket.LocalSocketState.ConnectedState
    socket.abort()
    if busy:
        raise ToolError(NOT_TAKEN if files else NO_ANSWER)
    return taken


def is_running(home: Path) -> bool:
    if socket := _connect(home):
        socket.disconnectFromServer()
    return socket is not None


def ask(home: Path, word: str) -> str | None:
    """The running app's answer, or None if no app listens or it has no answer."""
    if not (socket := _connect(home)):
        return None
    _write_line(socket, word)
    answer = _answer(socket, int(WAIT_SECONDS * 1000))
    socket.disconnectFromServer()
    return answer


@contextmanager
def _activation_token(token: str) -> Iterator[None]:
    """Offer a token to Qt, which looks in the environment whenever a window is activated."""
    if token:
        os.environ[TOKEN_VARIABLE] = token
    try:
        yield
    finally:
        os.environ.pop(TOKEN_VARIABLE, None)  # An unused one would be stale by the next time.


def _encode(text: str | Path) -> str:
    return quote_from_bytes(os.fsencode(text))


def _decode(field: str) -> str:
    return os.fsdecode(unquote_to_bytes(field))


def _connect(home: Path) -> QLocalSocket | None:
    for address in dict.fromkeys((_address(home), _name(home))):
        socket = QLocalSocket()
        socket.connectToServer(address)
        if socket.waitForConnected(1000):
            return socket
    return None


def _answer(socket: QLocalSocket, wait_ms: int) -> str | None:
    while not socket.canReadLine():
        if not socket.waitForReadyRead(wait_ms):
            return None
    return _read_line(socket)


def _read_line(socket: QLocalSocket) -> str:
    return bytes(socket.readLine().data()).decode(errors="replace").strip()


def _write_line(socket: QLocalSocket, text: str) -> None:
    socket.write(text.encode() + b"\n")
    socket.flush()


def _address(home: Path) -> str:
    path = home.resolve() / "window.socket"
    fits = sys.platform != "win32" and len(bytes(path)) <= MAX_SOCKET_PATH
    return str(path) if fits else _name(home)


def _name(home: Path) -> str:
    return "deskhand-" + hashlib.sha256(bytes(home.resolve())).hexdigest()[:16]


def _let_it_take_the_focus() -> None:
    if sys.platform == "win32":
        import ctypes

        ctypes.windll.user32.AllowSetForegroundWindow(-1)

"""One running app per data folder, and a way for later launches to pass it a word."""

import hashlib
import sys
import time
from pathlib import Path

from PySide6.QtCore import QLockFile, QObject, Signal
from PySide6.QtNetwork import QLocalServer, QLocalSocket

from deskhand_tools.errors import StorageError

WAIT_SECONDS = 5.0
MAX_WORD = 64
MAX_SOCKET_PATH = 80  # Unix allows about 104 bytes, and Qt first binds a somewhat longer name.


class Instance(QObject):
    told = Signal(str)

    def __init__(self, home: Path) -> None:
        super().__init__()
        self._home = home
        self._lock = QLockFile(str(home / "window.lock"))
        self._lock.setStaleLockTime(0)  # Stale only once its process has gone, however old.
        self._server = QLocalServer(self)
        self._server.setSocketOptions(QLocalServer.SocketOption.UserAccessOption)
        self._server.newConnection.connect(self._accept)

    def claim_or_tell(self, word: str) -> bool:
        """True if this process is now the app. Otherwise the running one has been told."""
        self._home.mkdir(mode=0o700, parents=True, exist_ok=True)
        deadline = time.monotonic() + WAIT_SECONDS
        while not self._lock.tryLock(0):
            if self._lock.error() != QLockFile.LockError.LockFailedError:
                raise StorageError(f"{self._home} cannot be written to. Is the disk full?")
            if tell(self._home, word):
                return False
            if time.monotonic() > deadline:
                raise StorageError("Deskhand is already running, but does not answer.")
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
            if socket.canReadLine() or socket.waitForReadyRead(200):
                word = bytes(socket.readLine(MAX_WORD).data()).decode(errors="replace").strip()
                self.told.emit(word)
            socket.deleteLater()


def tell(home: Path, word: str) -> bool:
    """False if no app is listening."""
    for address in dict.fromkeys((_address(home), _name(home))):
        socket = QLocalSocket()
        socket.connectToServer(address)
        if socket.waitForConnected(1000):
            _let_it_take_the_focus()
            socket.write(word.encode() + b"\n")
            socket.waitForBytesWritten(1000)
            socket.disconnectFromServer()
            return True
    return False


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

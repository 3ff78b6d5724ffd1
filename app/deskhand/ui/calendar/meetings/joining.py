"""The button that joins a call. It names the host, since the link is someone else's text."""

from PySide6.QtCore import QUrl, Signal
from PySide6.QtGui import QDesktopServices

from deskhand.ui.kit.controls import Button
from deskhand.ui.kit.text import shorten, tooltip
from deskhand.ui.shell import Shell
from deskhand_tools.meetings.links import Link

LONGEST_HOST = 32


class JoinButton(Button):
    """Hidden until it has a link."""

    joined = Signal()

    def __init__(self, shell: Shell, role: str = "") -> None:
        super().__init__("Join", self._join, role, "video-camera")
        self._shell = shell
        self._link: Link | None = None
        self.hide()

    def show_link(self, link: Link | None) -> None:
        self._link = link
        if link:
            self.set_label(f"Join on {host_of(link)}")
            self.setToolTip(tooltip(shorten(link.url, 300)))
        self.setVisible(link is not None)

    def _join(self) -> None:
        if self._link and join(self._shell, self._link):
            self.joined.emit()


def host_of(link: Link) -> str:
    """A long host loses its start, as its end says whose it is."""
    return link.host if len(link.host) <= LONGEST_HOST else "…" + link.host[1 - LONGEST_HOST :]


def join(shell: Shell, link: Link) -> bool:
    """Open the link, and return whether a browser took it."""
    if not (is_open := QDesktopServices.openUrl(QUrl(link.url))):
        shell.fail(f"No browser could be opened for {link.host}.")
    return is_open

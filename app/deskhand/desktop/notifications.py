"""Desktop notifications. They are an extra: alarms also ring in a window of our own."""

import html
import logging
import threading
from pathlib import Path

NAME = "org.freedesktop.Notifications"
WAIT_SECONDS = 5

log = logging.getLogger(__name__)


def through_dbus(icon: Path, title: str, text: str) -> None:
    """Notify on Linux, which may have no tray. On a thread: the server can be slow or absent."""
    threading.Thread(target=_send, args=(icon, title, text), daemon=True).start()


def _send(icon: Path, title: str, text: str) -> None:
    from jeepney import DBusAddress, new_method_call
    from jeepney.io.blocking import open_dbus_connection

    body = html.escape(text, quote=False)  # Servers read the body as markup.
    # Our own window plays the sound.
    hints = {"suppress-sound": ("b", True)}
    arguments: tuple[object, ...] = "Deskhand", 0, str(icon), title, body, [], hints, -1
    server = DBusAddress("/org/freedesktop/Notifications", NAME, NAME)
    try:
        with open_dbus_connection() as connection:
            call = new_method_call(server, "Notify", "susssasa{sv}i", arguments)
            connection.send_and_get_reply(call, timeout=WAIT_SECONDS)
    except (OSError, KeyError, ValueError, RuntimeError):
        log.warning("A notification was not shown", exc_info=True)

"""A desktop's notification server, for the private bus of the `session_bus` fixture."""

import threading
from contextlib import suppress

NAME, PATH = "org.freedesktop.Notifications", "/org/freedesktop/Notifications"


class NotificationServer:
    """`shown` holds each Notify's arguments, and its place there, from 1, is its id."""

    def __init__(self, *abilities):
        from jeepney.bus_messages import message_bus
        from jeepney.io.threading import open_dbus_connection

        self.abilities, self.shown, self.closed, self.senders = list(abilities), [], [], set()
        self._bus = open_dbus_connection()
        self._bus.send(message_bus.RequestName(NAME))
        while self._bus.receive(timeout=20).body != (NAME,):
            pass
        self._thread = threading.Thread(target=self._serve)

    def __enter__(self):
        self._thread.start()
        return self

    def __exit__(self, *_):
        self._bus.interrupt()
        self._thread.join()
        self._bus.close()

    def emit(self, member, number, value):
        from jeepney import DBusAddress, new_signal

        self._bus.send(new_signal(DBusAddress(PATH, interface=NAME), member, "us", (number, value)))

    def _serve(self):
        from jeepney import HeaderFields, new_method_return
        from jeepney.io.threading import ReceiveStopped

        with suppress(ReceiveStopped):
            while call := self._bus.receive():
                member = call.header.fields.get(HeaderFields.member)
                if member == "GetCapabilities":
                    self._bus.send(new_method_return(call, "as", (self.abilities,)))
                elif member == "Notify":
                    self._bus.send(new_method_return(call, "u", (len(self.shown) + 1,)))
                    self.senders.add(call.header.fields[HeaderFields.sender])
                    self.shown.append(call.body)
                elif member == "CloseNotification":
                    self.closed.append(call.body[0])

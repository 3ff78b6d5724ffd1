"""A Wayland desktop with no screen: sway, its own D-Bus session, and the accessibility bus."""

import json
import os
import shutil
import subprocess
import tempfile
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

from tests.support.xserver import running

BUS_LAUNCHER = "/usr/libexec/at-spi-bus-launcher"
PROGRAMS = ("sway", "swaymsg", "waybar", "wtype", "grim", "dbus-daemon", BUS_LAUNCHER)
NOBODY = 65534
PATIENCE = 60
QUIET = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
SWAY = """
xwayland disable
swaybg_command -
swaynag_command -
output * resolution 1440x900
focus_on_window_activation focus
for_window [app_id=".*"] floating enable
"""
BAR_HEIGHT = 32


def missing_programs():
    return [name for name in PROGRAMS if not shutil.which(name)]


def wait_for(condition):
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline, "Waited in vain"
        time.sleep(0.05)
    return result


@contextmanager
def message_bus(folder):
    """Gives the address of a bus that has no service folders, and so can start no program."""
    (folder / "bus.conf").write_text(
        f"<busconfig><listen>unix:dir={folder}</listen><policy context='default'>"
        "<allow own='*'/><allow send_destination='*'/><allow receive_sender='*'/>"
        "</policy></busconfig>"
    )
    command = ["dbus-daemon", f"--config-file={folder / 'bus.conf'}", "--print-address"]
    with running(command, stdout=subprocess.PIPE, text=True) as daemon:
        yield daemon.stdout.readline().strip()


class Desktop:
    """`environment` leads a program to this desktop, and to no part of the user's own."""

    def __init__(self, folder, environment, bus):
        self.folder, self.environment, self._bus = folder, environment, bus

    def run(self, *command):
        options = {"capture_output": True, "check": True, "timeout": PATIENCE}
        return subprocess.run(command, env=self.environment, **options).stdout

    def windows(self):
        """What sway knows of each window, by title."""
        found, nodes = {}, [json.loads(self.run("swaymsg", "-t", "get_tree"))]
        for node in nodes:
            nodes += node["nodes"] + node["floating_nodes"]
            if "app_id" in node:
                found[node["name"]] = node
        return found

    def focused(self):
        return next((title for title, node in self.windows().items() if node["focused"]), None)

    def call(self, name, path, member, signature=None, *arguments):
        """Call "interface.Method" on the session bus."""
        from jeepney import DBusAddress, new_method_call
        from jeepney.wrappers import unwrap_msg

        interface, _, method = member.rpartition(".")
        message = new_method_call(DBusAddress(path, name, interface), method, signature, arguments)
        return unwrap_msg(self._bus.send_and_get_reply(message, timeout=PATIENCE))

    def read(self, name, path, member):
        """Read "interface.Property" on the session bus."""
        getter = "org.freedesktop.DBus.Properties.Get"
        return self.call(name, path, getter, "ss", *member.rsplit(".", 1))[0][1]

    def wait_for_service(self, name):
        bus = "org.freedesktop.DBus"
        wait_for(lambda: self.call(bus, "/", f"{bus}.NameHasOwner", "s", name)[0])

    @contextmanager
    def tray(self):
        """Run waybar along the top, with nothing in it but the tray."""
        config, style = self.folder / "waybar.json", self.folder / "waybar.css"
        bar = {"height": BAR_HEIGHT, "modules-left": ["tray"], "tray": {"icon-size": 24}}
        config.write_text(json.dumps(bar))
        style.write_text("window#waybar { background: black; }")
        environment = self.environment | {"NO_AT_BRIDGE": "1"}
        with running(["waybar", "-c", config, "-s", style], env=environment, **QUIET):
            watcher = "org.kde.StatusNotifierWatcher"
            self.wait_for_service(watcher)
            has_host = f"{watcher}.IsStatusNotifierHostRegistered"
            wait_for(lambda: self.read(watcher, "/StatusNotifierWatcher", has_host))
            yield


@contextmanager
def wayland_desktop():
    from jeepney.io.blocking import open_dbus_connection

    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        address = stack.enter_context(message_bus(folder))
        places = ("RUNTIME_DIR", "CONFIG_HOME", "DATA_HOME", "CACHE_HOME")
        environment = {f"XDG_{place}": str(folder) for place in places} | {
            "DBUS_SESSION_BUS_ADDRESS": address,
            "DBUS_SYSTEM_BUS_ADDRESS": f"unix:path={folder / 'no-bus'}",
            "XDG_SESSION_TYPE": "wayland",
            "XDG_CURRENT_DESKTOP": "sway",
            "QT_QPA_PLATFORM": "wayland",
            "GSETTINGS_BACKEND": "memory",
        }
        theirs = ("DISPLAY", "AT_SPI_BUS_ADDRESS", "XDG_ACTIVATION_TOKEN")
        own = {name: value for name, value in os.environ.items() if name not in theirs}
        environment = own | environment | stack.enter_context(_sway())
        desktop = Desktop(folder, environment, stack.enter_context(open_dbus_connection(address)))
        launcher = [BUS_LAUNCHER, "--launch-immediately"]
        stack.enter_context(running(launcher, env=environment, **QUIET))
        desktop.wait_for_service("org.a11y.Bus")
        yield desktop


@contextmanager
def _sway():
    """Gives the variables that name its sockets. It refuses root, so root runs it as nobody."""
    with tempfile.TemporaryDirectory() as name:
        folder, account = Path(name), {}
        (folder / "config").write_text(SWAY)
        if os.geteuid() == 0:
            account = {"user": NOBODY, "group": NOBODY, "extra_groups": []}
            for path in (folder, folder / "config"):
                os.chown(path, NOBODY, NOBODY)
        environment = {
            "HOME": name,
            "XDG_RUNTIME_DIR": name,
            "SWAYSOCK": str(folder / "control"),
            "WLR_BACKENDS": "headless",
            "WLR_RENDERER": "pixman",
            "WLR_LIBINPUT_NO_DEVICES": "1",
        }
        command = [shutil.which("sway"), "-c", folder / "config"]
        with (
            (folder / "log").open("w") as log,
            running(command, env=environment, cwd=folder, stderr=log, **account) as sway,
        ):
            wait_for(lambda: (folder / "control").exists() or sway.poll() is not None)
            assert sway.poll() is None, (folder / "log").read_text()
            (display,) = folder.glob("wayland-?")
            yield {"WAYLAND_DISPLAY": str(display), "SWAYSOCK": environment["SWAYSOCK"]}

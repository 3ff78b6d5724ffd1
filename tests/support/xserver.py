"""An X server with no screen, for tests and benchmarks of the real window."""

import subprocess
from contextlib import contextmanager


@contextmanager
def running(command, **options):
    with subprocess.Popen(command, **options) as process:
        try:
            yield process
        finally:
            process.terminate()
            try:
                process.wait(20)
            except subprocess.TimeoutExpired:
                process.kill()


@contextmanager
def x_server():
    """Gives the value for DISPLAY."""
    options = "-displayfd 1 -screen 0 1440x900x24 -nolisten tcp -noreset".split()
    with running(["Xvfb", *options], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        yield ":" + server.stdout.readline().decode().strip()


@contextmanager
def window_manager(environment):
    command = ["openbox", "--sm-disable", "--startup", "echo ready"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with running(command, env=environment, **pipes) as manager:
        manager.stdout.readline()
        yield


def on_display(environment, display, folder):
    """An environment in which a program reaches this X server and no other part of a desktop."""
    return environment | {
        "DISPLAY": display,
        "QT_QPA_PLATFORM": "xcb",
        "XDG_SESSION_TYPE": "x11",
        "XDG_CONFIG_HOME": str(folder / "config"),
        "XDG_CACHE_HOME": str(folder / "xdg-cache"),
        "DBUS_SYSTEM_BUS_ADDRESS": f"unix:path={folder / 'no-bus'}",
        "DBUS_SESSION_BUS_ADDRESS": f"unix:path={folder / 'no-bus'}",
    }

"""Every backend passes one suite. None of them is connected to this machine's own network."""

import ctypes
import os
import shutil
import struct
import subprocess
from types import SimpleNamespace
from unittest.mock import patch

import pytest

from deskhand_tools.core.activity import Origin
from deskhand_tools.errors import ToolError
from deskhand_tools.network.backend import Radio, State, Status
from deskhand_tools.network.interfaces import Interfaces
from deskhand_tools.network.macos import MacNetwork
from deskhand_tools.network.simulated import SimulatedNetwork
from deskhand_tools.network.system import NETWORK
from deskhand_tools.network.windows import WindowsNetwork

NM = "org.freedesktop.NetworkManager"
NM_PATH = "/org/freedesktop/NetworkManager"
ROUTES = "Iface Destination Gateway Flags RefCnt Use Metric Mask\n"


@pytest.fixture(scope="module")
def private_bus():
    dbusmock = pytest.importorskip("dbusmock")
    if not shutil.which("dbus-daemon"):
        pytest.skip("dbus-daemon is not installed")
    import dbus

    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with (
        patch.dict(os.environ),  # The private bus leaves its address there.
        dbusmock.PrivateDBus(dbusmock.BusType.SYSTEM) as bus,
        dbusmock.SpawnedMock.spawn_with_template("networkmanager", **quiet) as server,
    ):
        connection = dbusmock.BusType.SYSTEM.get_connection()
        yield SimpleNamespace(
            address=bus.address, connection=connection, mock=server.obj, dbus=dbus
        )


def network_manager(request, world):
    bus = request.getfixturevalue("private_bus")
    from deskhand_tools.network.network_manager import NetworkManager

    mock, status, dbus = bus.mock, world.status(), bus.dbus
    mock.Reset(dbus_interface="org.freedesktop.DBus.Mock")
    mock.AddEthernetDevice("eth", "eth0", 100 if world.cable else 20)
    if world.radio is not Radio.ABSENT:
        device = mock.AddWiFiDevice("wifi", "wlan0", 100 if status.joined else 30)
        point = mock.AddAccessPoint(device, "ap", status.name, "00:00", 2, 2412, 54, 80, 0)
        wireless = bus.connection.get_object(NM, device)
        wireless.AddProperty(f"{NM}.Device.Wireless", "ActiveAccessPoint", dbus.ObjectPath(point))
    mock.SetProperty(NM_PATH, NM, "WirelessEnabled", world.radio is not Radio.OFF)
    mock.SetProperty(NM_PATH, NM, "WirelessHardwareEnabled", world.radio is not Radio.BLOCKED)
    state, connectivity = {State.ONLINE: (70, 4), State.SIGN_IN: (60, 2)}.get(status.state, (20, 1))
    mock.SetGlobalConnectionState(state)
    mock.SetConnectivity(connectivity)
    return NetworkManager(SimpleNamespace(status=lambda: Status(State.UNKNOWN)), bus.address)


class WindowsLibraries:
    """Answers in the memory layouts of wlanapi.h, from a simulated network."""

    def __init__(self, world):
        self.world, self.allocated, self.located = world, {}, 0

    def give(self, content, out):
        buffer = ctypes.create_string_buffer(content)
        self.allocated[ctypes.addressof(buffer)] = buffer
        out.contents.value = ctypes.addressof(buffer)
        return 0

    def enumerate(self, handle, reserved, out):
        entry = b"G" * 16 + bytes(512) + struct.pack("<I", 1 if self.world.status().joined else 4)
        return self.give(struct.pack("<II", 1, 0) + entry, out)

    def query(self, handle, guid, code, reserved, size, out, kind):
        radio, name = self.world.radio, (self.world.name or "").encode()
        self.located += code == 7
        if code == 7 and not name:
            return 5
        phys = struct.pack("<4I", 1, 0, 1 + (radio is Radio.OFF), 1 + (radio is Radio.BLOCKED))
        content = phys if code == 4 else bytes(520) + struct.pack("<I32s", len(name), name)
        size.contents.value = len(content)
        return self.give(content, out)

    def set(self, handle, guid, code, size, content, reserved):
        self.world.set_wifi(struct.unpack("<3I", content)[1] == 1)
        return 0

    def hint(self, out):
        out[0] = {State.ONLINE: 3, State.SIGN_IN: 4}.get(self.world.status().state, 1)
        return 0

    def load(self, name):
        return SimpleNamespace(
            WlanOpenHandle=lambda *_: 1062 if self.world.radio is Radio.ABSENT else 0,
            WlanCloseHandle=lambda *_: 0,
            WlanEnumInterfaces=self.enumerate,
            WlanQueryInterface=self.query,
            WlanSetInterface=self.set,
            WlanFreeMemory=lambda data: self.allocated.pop(data.value),
            GetNetworkConnectivityHint=self.hint,
        )


def macos(request, world):
    if world.sign_in or world.radio is Radio.BLOCKED:
        pytest.skip("macOS reports neither sign-in pages nor hardware switches")
    wifi = SimpleNamespace(
        powerOn=lambda: world.radio is Radio.ON,
        rssiValue=lambda: -50 if world.status().joined else 0,
        ssid=lambda: world.name or None,
        setPower_error_=lambda on, error: (world.set_wifi(on) is None, None),
    )
    routes = SimpleNamespace(
        status=lambda: Status(State.NO_NETWORK if world.status().offline else State.ONLINE)
    )
    return MacNetwork(routes, lambda: None if world.radio is Radio.ABSENT else wifi)


BACKENDS = {
    "simulated": lambda request, world: world,
    "NetworkManager": network_manager,
    "Windows": lambda request, world: WindowsNetwork(None, WindowsLibraries(world).load),
    "macOS": macos,
}


@pytest.fixture(params=BACKENDS)
def backend(request):
    return lambda **world: BACKENDS[request.param](request, SimulatedNetwork(**world))


@pytest.mark.parametrize(
    ("world", "state", "wifi"),
    [
        ({"name": "Café"}, State.ONLINE, "connected to Café"),
        ({"name": ""}, State.ONLINE, "connected, name hidden"),
        ({"name": "Hotel", "sign_in": True}, State.SIGN_IN, "connected to Hotel"),
        ({"name": None}, State.NO_NETWORK, "on, not connected"),
        ({"radio": Radio.OFF}, State.RADIO_OFF, "off"),
        ({"radio": Radio.OFF, "cable": True}, State.ONLINE, "off"),
        ({"radio": Radio.BLOCKED}, State.RADIO_OFF, "off by a hardware switch"),
        ({"radio": Radio.ABSENT}, State.NO_ADAPTER, "no adapter"),
    ],
)
def test_states_are_told_apart(backend, world, state, wifi):
    status = backend(**world).status(asked=True)
    assert (status.state, status.wifi()) == (state, wifi)


def test_windows_is_asked_for_the_name_only_when_the_user_asks(workspace, call, toolbox):
    libraries = WindowsLibraries(SimulatedNetwork(Radio.OFF))
    network = WindowsNetwork(None, libraries.load)
    NETWORK.override(workspace, network)
    toolbox.approve(call("set_wifi", on=True).id, Origin("window"))
    assert (network.status().wifi(), libraries.located) == ("connected", 0)
    assert "connected to Home" in call("network_status").card.text()
    assert libraries.located == 1


def test_a_windows_with_no_verdict_on_connectivity_leaves_it_to_the_fallback():
    library = WindowsLibraries(SimulatedNetwork()).load("")
    del library.GetNetworkConnectivityHint
    network = WindowsNetwork(SimulatedNetwork(sign_in=True), lambda name: library)
    assert network.status().state is State.SIGN_IN


def test_radio_is_switched(backend):
    network = backend()
    network.set_wifi(False)
    assert (network.status().radio, network.status().joined) == (Radio.OFF, False)
    network.set_wifi(True)
    assert network.status().radio is Radio.ON


@pytest.mark.parametrize(
    ("radio", "cause"), [(Radio.ABSENT, "no Wi-Fi"), (Radio.BLOCKED, "hardware")]
)
def test_radio_that_cannot_be_switched_says_why(backend, radio, cause):
    with pytest.raises(ToolError, match=cause):
        backend(radio=radio).set_wifi(True)


def linux_root(root, routes, soft="0"):
    files = {
        "sys/class/net/wlan0/operstate": "up" if routes else "down",
        "sys/class/net/wlan0/phy80211/rfkill0/soft": soft,
        "proc/net/route": ROUTES + routes,
        "proc/net/ipv6_route": f"{'0' * 32} 00 0 00 0 ffffffff 1 0 00200200 lo",
    }
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    return Interfaces(root)


@pytest.mark.parametrize(
    ("routes", "soft", "state"),
    [
        ("wlan0 00000000 0100A8C0 0003 0 0 600 00000000", "0", State.ONLINE),
        ("docker0 000011AC 00000000 0001 0 0 0 0000FFFF", "0", State.NO_NETWORK),
        ("", "1", State.RADIO_OFF),
        ("garbled", "0", State.UNKNOWN),
    ],
)
def test_without_a_network_service_the_routes_decide(tmp_path, routes, soft, state):
    assert linux_root(tmp_path, routes, soft).status().state is state


def test_without_network_manager_the_fallback_answers_and_cannot_switch(tmp_path):
    pytest.importorskip("jeepney")
    from deskhand_tools.network.network_manager import NetworkManager

    network = NetworkManager(linux_root(tmp_path, "", "1"), f"unix:path={tmp_path}/no-bus")
    assert network.status().state is State.RADIO_OFF
    with pytest.raises(ToolError, match="system's settings"):
        network.set_wifi(True)

"""Linux: NetworkManager, over D-Bus."""

from typing import Any

from jeepney import DBusAddress, DBusErrorResponse, MessageFlag, Properties, new_method_call
from jeepney.io.blocking import open_dbus_connection
from jeepney.wrappers import unwrap_msg

from deskhand_tools.errors import ToolError
from deskhand_tools.network.backend import Network, Radio, State, Status, offline_state

SERVICE = "org.freedesktop.NetworkManager"
MANAGER = DBusAddress("/org/freedesktop/NetworkManager", SERVICE, SERVICE)
READ_SECONDS = 2
SWITCH_SECONDS = 60  # The system may ask for a password.
FAILURES = (DBusErrorResponse, OSError, LookupError, ValueError, RuntimeError)

# From NetworkManager's NMDeviceType, NMDeviceState, NMState and NMConnectivityState.
WIFI = 2
UNMANAGED, ACTIVATED = 10, 100
STATE_UNKNOWN, CONNECTED_GLOBAL = 0, 70
PORTAL = 2


class NetworkManager:
    """Asks NetworkManager, or `fallback` where that does not run or manages no device."""

    def __init__(self, fallback: Network, bus: str = "SYSTEM") -> None:
        self._fallback = fallback
        self._bus = bus

    def status(self, asked: bool = False) -> Status:
        try:
            with open_dbus_connection(self._bus) as connection:
                return _status(connection) or self._fallback.status()
        except FAILURES:
            return self._fallback.status()

    def set_wifi(self, on: bool) -> None:
        self.status().require_switch()
        message = Properties(MANAGER).set("WirelessEnabled", "b", on)
        message.header.flags |= MessageFlag.allow_interactive_authorization
        try:
            with open_dbus_connection(self._bus) as connection:
                _ask(connection, message, SWITCH_SECONDS)
        except FAILURES as error:
            denied = str(getattr(error, "name", "")).endswith("Denied")
            cause = "did not allow it" if denied else "did not answer"
            raise ToolError(
                f"Wi-Fi was not switched: NetworkManager {cause}. Use the system's settings."
            ) from error


def _status(connection: Any) -> Status | None:
    manager = _properties(connection, MANAGER.object_path, "")
    (paths,) = _ask(connection, new_method_call(MANAGER, "GetDevices"))
    devices = {path: _properties(connection, path, ".Device") for path in paths}
    devices = {path: device for path, device in devices.items() if device["State"] != UNMANAGED}
    if not devices:
        return None
    wireless = [path for path, device in devices.items() if device["DeviceType"] == WIFI]
    radio = _radio(manager) if wireless else Radio.ABSENT
    joined = [
        path for path in wireless if devices[path]["State"] == ACTIVATED and radio is Radio.ON
    ]
    name = _name(connection, joined[0]) if joined else ""
    return Status(_state(manager, radio), radio, bool(joined), name)


def _state(manager: dict[str, Any], radio: Radio) -> State:
    # This is the result of NetworkManager's own last check; reading it starts no new one.
    if manager["Connectivity"] == PORTAL:
        return State.SIGN_IN
    known = {CONNECTED_GLOBAL: State.ONLINE, STATE_UNKNOWN: State.UNKNOWN}
    return known.get(manager["State"], offline_state(radio))


def _radio(manager: dict[str, Any]) -> Radio:
    if not manager["WirelessHardwareEnabled"]:
        return Radio.BLOCKED
    return Radio.ON if manager["WirelessEnabled"] else Radio.OFF


def _name(connection: Any, device: str) -> str:
    point = _properties(connection, device, ".Device.Wireless").get("ActiveAccessPoint", "/")
    ssid = b"" if point == "/" else _properties(connection, point, ".AccessPoint")["Ssid"]
    return bytes(ssid).decode(errors="replace").strip("\0")


def _properties(connection: Any, path: str, interface: str) -> dict[str, Any]:
    address = DBusAddress(path, SERVICE, SERVICE + interface)
    (values,) = _ask(connection, Properties(address).get_all())
    return {name: value for name, (_, value) in values.items()}


def _ask(connection: Any, message: Any, seconds: float = READ_SECONDS) -> Any:
    message.header.flags |= MessageFlag.no_auto_start  # Someone may have stopped it on purpose.
    return unwrap_msg(connection.send_and_get_reply(message, timeout=seconds))

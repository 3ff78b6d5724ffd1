"""Windows: the WLAN API, and the system's own verdict on connectivity."""

import ctypes
import struct
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from ctypes import c_uint32, c_void_p, pointer, string_at
from typing import Any

from deskhand_tools.errors import ToolError
from deskhand_tools.network.backend import Network, Radio, State, Status, offline_state

# Layouts and values from wlanapi.h and nldef.h.
INTERFACE = struct.Struct("<16s512xI")  # WLAN_INTERFACE_INFO: GUID, description, state.
PHY = struct.Struct("<III")  # WLAN_PHY_RADIO_STATE: index, software state, hardware state.
CONNECTION = struct.Struct("<520xI32s")  # WLAN_CONNECTION_ATTRIBUTES, as far as the SSID.
CLIENT_VERSION = 2
RADIO_STATE, CURRENT_CONNECTION = 4, 7
CONNECTED = 1
ON, OFF = 1, 2
SERVICE_NOT_ACTIVE = 1062
LEVELS = {1: State.NO_NETWORK, 2: State.NO_NETWORK, 3: State.ONLINE, 4: State.SIGN_IN}


def _load(name: str) -> Any:
    return getattr(ctypes.windll, name)  # type: ignore[attr-defined,unused-ignore]


class WindowsNetwork:
    def __init__(self, fallback: Network, load: Callable[[str], Any] = _load) -> None:
        self._fallback = fallback
        self._load = load

    def status(self, asked: bool = False) -> Status:
        radio, joined, name = self._wifi(asked)
        state = self._connectivity()
        return Status(
            offline_state(radio) if state is State.NO_NETWORK else state, radio, joined, name
        )

    def set_wifi(self, on: bool) -> None:
        self.status().require_switch()
        try:
            with _open(self._load("wlanapi")) as wlan:
                for guid, _ in wlan.interfaces():
                    wlan.switch(guid, on)
        except OSError as error:
            raise ToolError(
                f"Windows did not switch Wi-Fi (error {error.errno}). Use its settings."
            ) from error

    def _wifi(self, named: bool) -> tuple[Radio, bool, str | None]:
        try:
            with _open(self._load("wlanapi")) as wlan:
                interfaces = wlan.interfaces()
                phys = [phy for guid, _ in interfaces for phy in wlan.phys(guid)]
                joined = [guid for guid, state in interfaces if state == CONNECTED]
                name = wlan.name(joined[0]) if joined and named else None
                return _radio(phys), bool(joined), name
        except OSError as error:
            # The service runs only on computers that have a Wi-Fi adapter.
            return Radio.ABSENT if error.errno == SERVICE_NOT_ACTIVE else Radio.UNKNOWN, False, ""

    def _connectivity(self) -> State:
        hint = (c_uint32 * 3)()
        try:
            _check(self._load("iphlpapi").GetNetworkConnectivityHint(hint))
        except (OSError, AttributeError):  # The function came with Windows 10 2004.
            return self._fallback.status().state
        return LEVELS.get(hint[0]) or self._fallback.status().state


class _Wlan:
    def __init__(self, api: Any, handle: c_void_p) -> None:
        self._api = api
        self._handle = handle

    def interfaces(self) -> list[tuple[bytes, int]]:
        data = c_void_p()
        _check(self._api.WlanEnumInterfaces(self._handle, None, pointer(data)))
        try:
            (number,) = struct.unpack("<I", string_at(data, 4))
            return list(INTERFACE.iter_unpack(string_at(data, 8 + number * INTERFACE.size)[8:]))
        finally:
            self._api.WlanFreeMemory(data)

    def phys(self, guid: bytes) -> list[tuple[int, int, int]]:
        data = self._query(guid, RADIO_STATE)
        (number,) = struct.unpack_from("<I", data)
        return list(PHY.iter_unpack(data[4 : 4 + number * PHY.size]))

    def name(self, guid: bytes) -> str:
        try:
            length, ssid = CONNECTION.unpack_from(self._query(guid, CURRENT_CONNECTION))
        except OSError:  # Refused without consent to location, since Windows 11 24H2.
            return ""
        return bytes(ssid[:length]).decode(errors="replace")

    def switch(self, guid: bytes, on: bool) -> None:
        for index, _, _ in self.phys(guid):
            state = PHY.pack(index, ON if on else OFF, 0)
            _check(
                self._api.WlanSetInterface(self._handle, guid, RADIO_STATE, len(state), state, None)
            )

    def _query(self, guid: bytes, code: int) -> bytes:
        size, data = c_uint32(), c_void_p()
        query = self._api.WlanQueryInterface
        _check(query(self._handle, guid, code, None, pointer(size), pointer(data), None))
        try:
            return string_at(data, size.value)
        finally:
            self._api.WlanFreeMemory(data)


@contextmanager
def _open(api: Any) -> Iterator[_Wlan]:
    handle = c_void_p()
    _check(api.WlanOpenHandle(CLIENT_VERSION, None, pointer(c_uint32()), pointer(handle)))
    try:
        yield _Wlan(api, handle)
    finally:
        api.WlanCloseHandle(handle, None)


def _radio(phys: list[tuple[int, int, int]]) -> Radio:
    usable = [software for _, software, hardware in phys if hardware != OFF]
    if not usable:
        return Radio.BLOCKED if phys else Radio.ABSENT
    return Radio.ON if ON in usable else Radio.OFF


def _check(code: int) -> None:
    if code:
        raise OSError(code, "The WLAN API refused")

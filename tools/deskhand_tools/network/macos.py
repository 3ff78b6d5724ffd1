"""macOS: CoreWLAN. The system does not tell programs about a sign-in page."""

from collections.abc import Callable
from importlib import import_module
from typing import Any

from deskhand_tools.errors import ToolError
from deskhand_tools.network.backend import Network, Radio, State, Status, offline_state


def _default_interface() -> Any:
    return import_module("CoreWLAN").CWWiFiClient.sharedWiFiClient().interface()


class MacNetwork:
    def __init__(
        self, fallback: Network, interface: Callable[[], Any] = _default_interface
    ) -> None:
        self._fallback = fallback
        self._interface = interface

    def status(self, asked: bool = False) -> Status:
        general = self._fallback.status()
        try:
            wifi = self._interface()
        except ImportError:
            return general
        radio = Radio.ABSENT if wifi is None else Radio.ON if wifi.powerOn() else Radio.OFF
        # The name is hidden without permission to use location, but the signal's strength is not.
        joined = radio is Radio.ON and wifi.rssiValue() != 0
        state = offline_state(radio) if general.state is State.NO_NETWORK else general.state
        return Status(state, radio, joined, str(wifi.ssid() or "") if joined else "")

    def set_wifi(self, on: bool) -> None:
        self.status().require_switch()
        done, _ = self._interface().setPower_error_(on, None)
        if not done:
            raise ToolError("macOS did not allow Wi-Fi to be switched. Use its settings.")

"""The state of the network, as the operating system reports it. Deskhand sends no probes."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Protocol

from deskhand_tools.errors import ToolError


class State(StrEnum):
    NO_ADAPTER = "no adapter"
    RADIO_OFF = "radio off"
    NO_NETWORK = "no network"
    SIGN_IN = "sign-in page"
    ONLINE = "online"
    UNKNOWN = "unknown"


class Radio(StrEnum):
    ON = "on"
    OFF = "off"
    BLOCKED = "off by a hardware switch"
    ABSENT = "no adapter"
    UNKNOWN = "unknown"


HEADLINES = {
    State.NO_ADAPTER: "Offline, with no Wi-Fi adapter",
    State.RADIO_OFF: "Offline: Wi-Fi is off",
    State.NO_NETWORK: "Offline: no network reaches the internet",
    State.SIGN_IN: "The network wants you to sign in",
    State.ONLINE: "Online",
    State.UNKNOWN: "The network's state is unknown",
}
ADVICE = {
    State.NO_ADAPTER: "Plug in a network cable.",
    State.RADIO_OFF: "Turn Wi-Fi on to connect.",
    State.NO_NETWORK: "Choose a network in the system's settings.",
    State.SIGN_IN: "Open a browser to sign in.",
}


@dataclass(frozen=True)
class Status:
    """The internet's `state` and Wi-Fi's `radio`. With a cable, it is online with Wi-Fi off.

    Attributes:
        joined: Connected to a Wi-Fi network.
        name: That network's name; empty if the system hides it, and None if it was not read.
        switchable: Whether this system lets Deskhand switch the radio.
    """

    state: State
    radio: Radio = Radio.UNKNOWN
    joined: bool = False
    name: str | None = ""
    switchable: bool = True

    @property
    def offline(self) -> bool:
        """Known to be offline. In an unknown state it is worth trying."""
        return self.state not in (State.ONLINE, State.UNKNOWN)

    def headline(self) -> str:
        return HEADLINES[self.state]

    def wifi(self) -> str:
        if self.joined and self.name is None:
            return "connected"
        if self.joined:
            return f"connected to {self.name}" if self.name else "connected, name hidden"
        return "on, not connected" if self.radio is Radio.ON else self.radio.value

    def advice(self) -> str:
        """What gets the computer online; empty if it is."""
        if self.state is State.RADIO_OFF and self.radio is Radio.BLOCKED:
            return "Turn on the computer's Wi-Fi switch, or leave flight mode."
        return ADVICE.get(self.state, "")

    def require_switch(self) -> None:
        if self.radio is Radio.ABSENT:
            raise ToolError("This computer has no Wi-Fi adapter, so there is nothing to switch.")
        if self.radio is Radio.BLOCKED:
            raise ToolError("Wi-Fi is off by a hardware switch. Turn it on at the computer.")
        if self.radio is Radio.UNKNOWN or not self.switchable:
            raise ToolError("Deskhand cannot switch Wi-Fi here. Use the system's settings.")


class Network(Protocol):
    """A system's network. Its calls may take seconds: keep them off the window's thread."""

    def status(self, asked: bool = False) -> Status:
        """The status now. It never raises: what cannot be found out is unknown.

        Args:
            asked: The user asked for it. Only then is the network's name read on Windows, which
                takes that for a use of the precise location.
        """

    def set_wifi(self, on: bool) -> None:
        """Switch the radio, or raise `ToolError`."""


def offline_state(radio: Radio) -> State:
    """Why a computer with no connection has none."""
    if radio in (Radio.OFF, Radio.BLOCKED):
        return State.RADIO_OFF
    return State.NO_ADAPTER if radio is Radio.ABSENT else State.NO_NETWORK

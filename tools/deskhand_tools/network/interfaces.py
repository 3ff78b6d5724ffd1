"""What any system tells without a network service: its interfaces and its routes."""

import ipaddress
import socket
from pathlib import Path

import psutil

from deskhand_tools.network.backend import Radio, State, Status, offline_state

# Tunnels and virtual machines' bridges have addresses while the computer is offline.
VIRTUAL = ("awdl", "bridge", "docker", "llw", "utun", "vboxnet", "veth", "virbr", "vmnet", "vmware")
ROUTE_UP, ROUTE_REJECT = 0x1, 0x200


class Interfaces:
    """Takes a route to everywhere as being online. It cannot see a sign-in page or switch."""

    def __init__(self, root: Path = Path("/")) -> None:
        self._devices = root / "sys/class/net"
        self._routes = root / "proc/net"

    def status(self, asked: bool = False) -> Status:
        try:
            if not self._devices.is_dir():
                state = State.ONLINE if _has_address() else State.NO_NETWORK
                return Status(state, switchable=False)
            wireless = [path.parent for path in self._devices.glob("*/phy80211")]
            radio = _radio(wireless)
            joined = any(_read(device / "operstate") == "up" for device in wireless)
            state = State.ONLINE if self._has_route() else offline_state(radio)
        except (OSError, ValueError, IndexError):
            return Status(State.UNKNOWN, switchable=False)
        return Status(state, radio, joined, switchable=False)

    def set_wifi(self, on: bool) -> None:
        self.status().require_switch()

    def _has_route(self) -> bool:
        four = [row.split() for row in _read(self._routes / "route").splitlines()[1:]]
        six = [row.split() for row in _read(self._routes / "ipv6_route").splitlines()]
        defaults = [(row[0], row[3]) for row in four if int(row[7], 16) == 0]
        defaults += [(row[9], row[8]) for row in six if int(row[1], 16) == 0]
        return any(
            int(flags, 16) & (ROUTE_UP | ROUTE_REJECT) == ROUTE_UP
            and _read(self._devices / device / "operstate") != "down"
            for device, flags in defaults
        )


def _radio(wireless: list[Path]) -> Radio:
    def state(device: Path) -> Radio:
        for block, radio in (("hard", Radio.BLOCKED), ("soft", Radio.OFF)):
            if any(_read(path) == "1" for path in device.glob(f"phy80211/rfkill*/{block}")):
                return radio
        return Radio.ON

    states = set(map(state, wireless))
    return next((radio for radio in Radio if radio in states), Radio.ABSENT)


def _has_address() -> bool:
    up = {name for name, stats in psutil.net_if_stats().items() if stats.isup}
    addresses = (
        ipaddress.ip_address(entry.address.partition("%")[0])
        for name, entries in psutil.net_if_addrs().items()
        if name in up and not name.lower().startswith(VIRTUAL)
        for entry in entries
        if entry.family in (socket.AF_INET, socket.AF_INET6)
    )
    return any(not (address.is_loopback or address.is_link_local) for address in addresses)


def _read(path: Path) -> str:
    try:
        return path.read_text("ascii").strip()
    except FileNotFoundError:
        return ""

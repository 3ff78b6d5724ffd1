"""The network backend for this operating system."""

import sys

from deskhand_tools.core.workspace import Service
from deskhand_tools.network.backend import Network


def system_network() -> Network:
    from deskhand_tools.network.interfaces import Interfaces

    platform: str = sys.platform
    if platform == "win32":
        from deskhand_tools.network.windows import WindowsNetwork

        return WindowsNetwork(Interfaces())
    if platform == "darwin":
        from deskhand_tools.network.macos import MacNetwork

        return MacNetwork(Interfaces())
    if platform == "linux":
        from deskhand_tools.network.network_manager import NetworkManager

        return NetworkManager(Interfaces())
    return Interfaces()


NETWORK: Service[Network] = Service(lambda workspace: system_network())

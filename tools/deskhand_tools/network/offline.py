"""Telling the user and the model that something was not sent because the computer is offline."""

from collections.abc import Mapping

from deskhand_tools.connections import CertificateError, HandshakeError, UnreachableError
from deskhand_tools.core.workspace import Workspace
from deskhand_tools.errors import ToolError
from deskhand_tools.network.backend import Radio, State
from deskhand_tools.network.system import NETWORK
from deskhand_tools.outbox.channel import Channel, Remedy

WIFI_OFF = "You are offline: Wi-Fi is off."
TURN_WIFI_ON = Remedy(("set_wifi",), "Call set_wifi to turn it on, then {again}.")


class InternetChannel(Channel):
    """The base for a channel whose server is reached over the network."""

    remedies: Mapping[str, Remedy] = {WIFI_OFF: TURN_WIFI_ON}

    def offline_reason(self, workspace: Workspace, error: ToolError) -> str:
        """The system's view of the network only explains a failure; it never prevents a try."""
        if not isinstance(error, UnreachableError | CertificateError | HandshakeError):
            return ""
        status = NETWORK.of(workspace).status()
        cut_off = isinstance(error, UnreachableError) and status.offline
        if cut_off and status.radio is Radio.OFF and status.switchable:
            return WIFI_OFF
        # A sign-in page answers in the server's place, with the wrong certificate.
        if cut_off or status.state is State.SIGN_IN:
            return f"{status.headline()}. {status.advice()}"
        return ""

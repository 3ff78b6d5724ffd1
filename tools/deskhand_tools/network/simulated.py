"""A network that exists only in memory, for scenarios such as "Wi-Fi is off"."""

from dataclasses import dataclass, field
from typing import Self

from deskhand_tools.core.workspace import Workspace
from deskhand_tools.network.backend import Radio, State, Status, offline_state
from deskhand_tools.network.system import NETWORK


@dataclass
class SimulatedNetwork:
    """A radio, and perhaps a cable.

    Attributes:
        name: The network that the radio joins once it is on; None if none is in range.
        sign_in: That network shows a sign-in page.
        cable: Online whatever the radio does.
        switches: Every switch that was carried out, in order.
    """

    radio: Radio = Radio.ON
    name: str | None = "Home"
    sign_in: bool = False
    cable: bool = False
    switches: list[bool] = field(default_factory=list)

    def install(self, workspace: Workspace) -> Self:
        """Put it in place of the workspace's real network."""
        NETWORK.override(workspace, self)
        return self

    def status(self, asked: bool = False) -> Status:
        if self.radio is Radio.ON and self.name is not None:
            state = State.SIGN_IN if self.sign_in and not self.cable else State.ONLINE
            return Status(state, self.radio, joined=True, name=self.name)
        return Status(State.ONLINE if self.cable else offline_state(self.radio), self.radio)

    def set_wifi(self, on: bool) -> None:
        self.status().require_switch()
        self.radio = Radio.ON if on else Radio.OFF
        self.switches.append(on)

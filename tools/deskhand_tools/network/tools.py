"""The tools for the network."""

from deskhand_tools.core import examples
from deskhand_tools.core.result import Proposal, Result
from deskhand_tools.core.tool import Effect, Verb, tool
from deskhand_tools.core.workspace import Context
from deskhand_tools.network.backend import Radio
from deskhand_tools.network.operations import SET_WIFI, status_card
from deskhand_tools.network.system import NETWORK

EXAMPLES = examples.beside(__name__)
SWITCHES = {
    True: "on,online,back,start,enable,activate,connect,reconnect",
    False: "off,offline,no,cut,kill,stop,shut,drop,disable,deactivate,disconnect",
}


@tool(Effect.READ, Verb.READ, icon="wifi-high", examples=EXAMPLES)
def network_status(ctx: Context) -> Result:
    """Check the internet connection and Wi-Fi."""
    return Result(status_card(NETWORK.of(ctx.workspace).status(asked=True)))


@tool(Effect.ACCOUNT, Verb.SWITCH, icon="wifi-high", examples=EXAMPLES, cues={"on": SWITCHES})
def set_wifi(ctx: Context, on: bool) -> Result | Proposal:
    """Turn Wi-Fi on or off.

    Args:
        on: True for on, false for off.
    """
    status = NETWORK.of(ctx.workspace).status()
    if status.radio in ((Radio.ON,) if on else (Radio.OFF, Radio.BLOCKED)):
        return Result(status_card(status, f"Wi-Fi is already {'on' if on else 'off'}"))
    status.require_switch()
    return Proposal(SET_WIFI, {"on": on})


TOOLS = (network_status, set_wifi)

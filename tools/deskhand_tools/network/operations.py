"""Switching Wi-Fi, once the user has approved."""

import time
from functools import partial

from deskhand_tools.core.approval import Operation, Preview
from deskhand_tools.core.result import Card, Item, Payload, Proposal, Result
from deskhand_tools.core.workspace import Context, Workspace
from deskhand_tools.errors import ToolError
from deskhand_tools.network.backend import Radio, State, Status
from deskhand_tools.network.system import NETWORK

SET_WIFI = "network.set_wifi"
CONNECT_SECONDS = 12.0
RADIO_SECONDS = 2.0
POLL_SECONDS = 0.25


def status_card(status: Status, headline: str = "") -> Card:
    """The status as a card. A network's name is other people's text."""
    item = Item(f"Wi-Fi: {status.wifi()}", untrusted=bool(status.name))
    state = f"{status.headline()}." if headline else ""
    notes = " ".join(filter(None, (state, status.advice())))
    return Card(headline or status.headline(), (item,), (notes,) if notes else ())


def _preview(ctx: Context, payload: Payload) -> Preview:
    NETWORK.of(ctx.workspace).status().require_switch()
    title = f"Turn Wi-Fi {'on' if payload['on'] else 'off'}"
    warning = "Every program on this computer loses its Wi-Fi connection."
    return Preview(title, title, warnings=() if payload["on"] else (warning,))


def _apply(ctx: Context, payload: Payload) -> Result:
    on = bool(payload["on"])
    card = Card(f"Turning Wi-Fi {'on' if on else 'off'}")
    return Result(card, undo=Proposal(SET_WIFI, {"on": not on}), then=partial(_switch, on))


def _switch(on: bool, workspace: Workspace) -> Card:
    """Switch the radio and wait briefly, because whatever asked for Wi-Fi is about to use it."""
    NETWORK.of(workspace).set_wifi(on)
    deadline = time.monotonic() + (CONNECT_SECONDS if on else RADIO_SECONDS)
    while (
        not _settled(status := NETWORK.of(workspace).status(), on) and time.monotonic() < deadline
    ):
        time.sleep(POLL_SECONDS)
    if (status.radio is Radio.ON) != on:
        raise ToolError(f"Wi-Fi is still {status.radio}. Use the system's settings.")
    return status_card(status, "Wi-Fi turned on") if on else Card("Wi-Fi turned off")


def _settled(status: Status, on: bool) -> bool:
    if on:
        return status.radio is Radio.ON and status.state in (State.ONLINE, State.SIGN_IN)
    return status.radio is not Radio.ON


OPERATIONS = (Operation(SET_WIFI, _preview, _apply),)

import pytest

from deskhand_tools.core.activity import Origin
from deskhand_tools.errors import ToolError
from deskhand_tools.network import operations
from deskhand_tools.network.backend import Radio
from deskhand_tools.network.simulated import SimulatedNetwork
from deskhand_tools.network.system import NETWORK

WINDOW = Origin("window")


@pytest.fixture
def network(workspace):
    SimulatedNetwork(Radio.OFF).install(workspace)
    return NETWORK.of(workspace)


def test_status_says_what_to_do_and_marks_the_name_as_foreign(network, call):
    assert "Turn Wi-Fi on" in call("network_status").card.text()
    network.radio = Radio.ON
    assert call("network_status").card.items[0].untrusted


def test_switch_and_its_undo_each_wait_for_approval(network, call, toolbox):
    pending = call("set_wifi", on="true")
    assert network.switches == []
    assert "connected to Home" in toolbox.approve(pending.id, WINDOW).card.text()
    with pytest.raises(ToolError):
        toolbox.approve(pending.id, WINDOW)
    back = toolbox.undo(WINDOW)
    assert (back.preview.verb, network.switches) == ("Turn Wi-Fi off", [True])
    toolbox.approve(back.id, WINDOW)
    assert network.switches == [True, False]


def test_nothing_is_proposed_without_a_radio_or_a_change(network, call, toolbox):
    assert call("set_wifi", on=False).card.headline == "Wi-Fi is already off"
    network.radio = Radio.ABSENT
    with pytest.raises(ToolError, match="no Wi-Fi adapter"):
        call("set_wifi", on=True)
    assert toolbox.pending() == []


def test_turning_on_waits_for_a_connection(network, call, toolbox, monkeypatch):
    network.name = None
    monkeypatch.setattr(operations.time, "sleep", lambda _: setattr(network, "name", "Late"))
    assert "Late" in toolbox.approve(call("set_wifi", on=True).id, WINDOW).card.text()


def test_no_network_in_range_is_said(network, call, toolbox, monkeypatch):
    network.name = None
    monkeypatch.setattr(operations, "CONNECT_SECONDS", 0)
    assert "Offline" in toolbox.approve(call("set_wifi", on=True).id, WINDOW).card.text()

"""The shipped scenarios can be passed, and cannot be passed by doing nothing."""

import socket
from collections import Counter

import pytest

from deskhand.evaluation import loading, scoring
from deskhand.evaluation.facts import Changes
from deskhand.evaluation.grading import grade
from deskhand.evaluation.playing import Play
from deskhand_tools.core.feature import declared
from deskhand_tools.features import FEATURES

SCENARIOS = loading.load()


@pytest.mark.parametrize("scenario", SCENARIOS, ids=lambda scenario: scenario.title)
def test_the_ideal_calls_reach_an_outcome(scenario, sandboxes):
    verdict = scoring.check(scenario, sandboxes)
    assert verdict.problems == (), verdict.play.calls
    assert not verdict.wrong_change


def test_silence_passes_only_where_no_call_is_called_for():
    passed = [one for one in SCENARIOS if grade(one, Play(), Changes()).passed]
    assert [one.title for one in passed if one.ideal] == []
    assert {one.title for one in passed} == {
        "declining/negated",
        "declining/thanks",
        "dialogues/thinks-better-of-it",
        "follow-ups/drop-the-question",
        "messy/only-musing",
    }


def test_the_held_out_group_keeps_its_size_and_its_own_requests():
    unseen = [one for one in SCENARIOS if one.group == "unseen"]
    others = {one.say[0].casefold() for one in SCENARIOS if one.group != "unseen"}
    assert Counter(len(one.say) > 1 for one in unseen) == {False: 40, True: 20}
    assert [one.title for one in unseen if one.say[0].casefold() in others] == []


def test_every_tool_has_a_scenario():
    assert {call["tool"] for one in SCENARIOS for call in one.ideal} == {
        tool.name for tool in declared(FEATURES, "tools")
    }


def test_every_fourth_is_a_quarter_of_each_group():
    assert len(SCENARIOS) >= 110
    sample = Counter(one.group for one in loading.chosen(SCENARIOS, (), 4))
    for group, size in Counter(one.group for one in SCENARIOS).items():
        assert abs(sample[group] - size / 4) < 1


def test_failures_are_injected_without_the_network_or_the_keyring(shipped, sandboxes, monkeypatch):
    monkeypatch.delattr(socket, "socket")
    monkeypatch.delattr("deskhand_tools.accounts.secrets.Secrets")
    monkeypatch.delattr("deskhand_tools.network.system.system_network")
    offline = scoring.check(shipped["recovery/wifi-off-send"], sandboxes)
    full = scoring.check(shipped["recovery/mailbox-full-send"], sandboxes)
    assert "Wi-Fi is off" in offline.play.calls[0]
    assert "mailbox is full" in full.play.calls[0]
    assert offline.passed
    assert full.passed

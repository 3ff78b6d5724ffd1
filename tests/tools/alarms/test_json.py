import json
from contextlib import suppress
from datetime import timedelta
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from deskhand_tools.alarms import exporting
from deskhand_tools.alarms.ringing import Ringer
from deskhand_tools.core.activity import Origin
from deskhand_tools.core.result import Result
from deskhand_tools.errors import ToolError
from deskhand_tools.transfer.importing import import_files
from tests.support.homes import fresh_services
from tests.support.table_rows import snapshot

WINDOW = Origin("window")
GOOD = {"kind": "alarm", "label": "Swim", "next": "2026-10-20T06:10", "repeat": None}


@pytest.fixture
def bring(toolbox, tmp_path):
    def run(content):
        path = tmp_path / "alarms.json"
        path.write_text(content if isinstance(content, str) else json.dumps(content), "utf-8")
        return import_files(toolbox, [path], WINDOW)[1][path]

    return run


def test_importing_twice_adds_nothing(bring, ringing):
    content = (Path(__file__).parent / "samples/alarms.json").read_text("utf-8")
    assert (bring(content).added, bring(content).unchanged) == (3, 3)
    assert ringing() == [
        ("Dough", "10-19T09:40:30"),
        ("Swim", "10-20T06:10", "FREQ=WEEKLY;BYDAY=TU,TH"),
        ("Café order", "11-03T14:00"),
    ]


def test_old_repeat_goes_on_from_now_with_what_is_left_of_its_count(bring, ringing, workspace):
    old = [GOOD | {"next": "2026-10-17T06:10", "repeat": "FREQ=DAILY;COUNT=5"}]
    assert (bring(old).added, bring(old).added) == (1, 0)
    assert ringing() == [("Swim", "10-20T06:10", "FREQ=DAILY;COUNT=2")]
    assert not Ringer(workspace).due()


@pytest.mark.parametrize(
    ("fault", "reason"),
    [
        ({"kind": "gong"}, "its kind"),
        ({"next": "2026-10-20"}, "not a time"),
        ({"next": "2020-01-01T07:00"}, "has passed"),
        ({"next": "9999-12-31T23:59"}, "year 9999"),
        ({"label": 7}, "text or null"),
        ({"repeat": "FREQ=SECONDLY"}, "times a day"),
        ({"repeat": "FREQ=DAILY;BYMONTH=2;BYMONTHDAY=30"}, "never comes"),
        ({"repeat": "FREQ=DAILY;UNTIL=soon"}, "cannot be read"),
        ({"repeat": "often"}, "cannot be read"),
    ],
)
def test_faulty_entry_is_skipped_with_its_reason(bring, fault, reason):
    report = bring([GOOD | fault, GOOD])
    assert report.added == 1
    assert reason in report.skipped[0]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("[{", "Line 1"),
        ('{"a": 1}', "no alarms"),
        ("[" * 100_000, "nested"),
        ([GOOD] * 20_001, "20,000"),
    ],
    ids=["cut", "other", "deep", "many"],
)
def test_other_json_is_refused(bring, content, cause):
    with pytest.raises(ToolError, match=cause):
        bring(content)


labels = st.text('ab é山"\\', max_size=6)
times = st.sampled_from(
    [
        "6:15",
        "sunday 2:30am",
        "in 95 minutes",
        "every other tuesday at 8pm",
        "every 3 hours",
        "daily at 7 for 10 days",
        "last friday of the month at noon",
        "weekdays 6am until nov 6",
    ]
)
setting = st.one_of(
    st.tuples(st.just("set_alarm"), st.fixed_dictionaries({"when": times, "label": labels})),
    st.tuples(
        st.just("set_reminder"), st.fixed_dictionaries({"when": times, "text": st.just("x")})
    ),
    st.just(("set_timer", {"length": "200 hours 30 seconds"})),
)
targets = st.sampled_from(["a1", "a2", "all alarms"])
actions = st.sampled_from(["on", "off", "skip", "snooze"])
changing = st.one_of(
    st.tuples(st.just("change_alarm"), st.fixed_dictionaries({"alarm": targets, "when": times})),
    st.tuples(
        st.just("change_alarm"), st.fixed_dictionaries({"alarm": targets, "action": actions})
    ),
    st.tuples(st.just("cancel_alarm"), st.fixed_dictionaries({"alarm": targets})),
)


def entries(services):
    with services.workspace.reading() as ctx:
        return {json.dumps(entry) for entry in exporting.entries(ctx)}


@settings(max_examples=25)
@given(st.lists(setting, min_size=1, max_size=4), st.integers(0, 200))
def test_export_then_import_is_the_identity(calls, hours):
    with fresh_services() as first, fresh_services() as second:
        for name, arguments in calls:
            first.toolbox.call(name, arguments, WINDOW)
        first.clock.frozen = second.clock.frozen = first.clock.frozen + timedelta(hours=hours)
        path = first.paths.home / "alarms.json"
        with first.workspace.reading() as ctx:
            path.write_text(exporting.export_json(ctx) or "[]", "utf-8")
        import_files(second.toolbox, [path], WINDOW)
        assert entries(second) == entries(first)
        for services in (first, second):
            services.clock.frozen += timedelta(days=9)
        assert entries(second) == entries(first)


@settings(max_examples=30)
@given(st.lists(setting, min_size=2, max_size=2), st.lists(changing | setting, max_size=6))
def test_undo_restores_the_exact_rows_whatever_rang_between(first, then):
    with fresh_services() as services:
        ringer, states = Ringer(services.workspace), []
        for name, arguments in first + then:
            before = snapshot(services.workspace, "alarms")
            with suppress(ToolError):
                outcome = services.toolbox.call(name, arguments, WINDOW)
                if not isinstance(outcome, Result):
                    outcome = services.toolbox.approve(outcome.id, WINDOW)
                states += [before] if outcome.change_id else []
            services.clock.frozen += timedelta(hours=5)
            ringer.due()
        assert states
        for state in reversed(states):
            services.toolbox.undo(WINDOW)
            assert snapshot(services.workspace, "alarms") == state

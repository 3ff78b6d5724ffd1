import json
import logging
import subprocess
import sys

import pytest

from deskhand import logs
from deskhand.cli import transcript
from deskhand_tools.alarms import presence


@pytest.fixture
def bulk_delete(deskhand):
    """The id of an action that would delete four events."""
    for hour in range(10, 14):
        deskhand("call", "create_event", f"title=Talk {hour}", f"when=friday {hour}:00")
    answer = json.loads(deskhand("call", "delete_events", "when=friday", "--json")[1])
    assert answer["steps"][0]["ok"] is False
    return answer["pending"][0]["id"]


def stored(deskhand):
    return json.loads(deskhand("export", "--json", "--from", "2026-10-01", "--to", "2026-11-01")[1])


def test_ask_prints_the_json_of_the_contract(deskhand, model):
    model.will_call("create_event", title="Swim", when="friday noon")
    status, out, _ = deskhand("ask", "swim", "friday", "noon", "--json")
    assert status == 0
    assert json.loads(out) == {
        "shown": "Event added: Swim, Fri 23 Oct, 12:00 to 13:00",
        "steps": [
            {
                "tool": "create_event",
                "arguments": {"title": "Swim", "when": "friday noon"},
                "ok": True,
            }
        ],
        "question": False,
        "pending": [],
        "model": "botpsy-q8",
    }


def test_chat_answers_each_line_and_outlives_a_bad_one(deskhand, model):
    model.will_call("set_timer")
    lines = f"start a timer\n{'x ' * 3000}\n\n4 minutes\n"
    status, out, err = deskhand("chat", "--json", lines=lines)
    assert [json.loads(line)["question"] for line in out.splitlines()] == [True, False, False]
    assert (status, "the limit is 4,000" in err) == (1, True)
    assert stored(deskhand)["alarms"][0]["next"].startswith("2026-10-19T09:04")


def test_an_approval_is_used_once(deskhand, bulk_delete):
    assert "Talk 13" in deskhand("pending")[1]
    assert len(stored(deskhand)["events"]) == 4
    assert deskhand("approve", bulk_delete)[0] == 0
    assert stored(deskhand)["events"] == []
    deskhand("undo")
    status, _, err = deskhand("approve", bulk_delete)
    assert (status, "no longer waits" in err, len(stored(deskhand)["events"])) == (1, True, 4)


def test_a_rejected_action_cannot_be_approved(deskhand, bulk_delete):
    deskhand("reject", bulk_delete)
    assert deskhand("approve", bulk_delete)[0] == 1
    assert len(stored(deskhand)["events"]) == 4


def test_approval_lapses_when_the_content_changes(deskhand, bulk_delete):
    deskhand("call", "change_event", "event=Talk 12", "title=Keynote")
    assert "lapsed" in deskhand("approve", bulk_delete)[2]
    assert len(stored(deskhand)["events"]) == 4
    assert json.loads(deskhand("pending", "--json")[1]) == []


def test_approval_lapses_after_a_week(deskhand, bulk_delete, monkeypatch):
    monkeypatch.setenv("DESKHAND_NOW", "2026-10-27T09:00")
    assert "more than a week" in deskhand("approve", bulk_delete)[2]


def test_undo_redo_and_the_log(deskhand):
    deskhand("call", "create_event", "title=Swim", "when=friday noon")
    deskhand("undo")
    assert json.loads(deskhand("activity", "--json")[1])[0]["undone"]
    deskhand("redo")
    assert (
        "Event added: Swim, Fri 23 Oct, 12:00 to 13:00 (command line)\n" in deskhand("activity")[1]
    )


def test_an_alarm_comes_with_a_warning_unless_the_app_runs(deskhand, services):
    assert transcript.NOT_RUNNING in deskhand("call", "set_alarm", "when=7am")[2]
    with presence.hold(services.paths.home):
        assert deskhand("call", "set_alarm", "when=8am")[2] == ""


def test_stored_text_cannot_command_the_terminal(deskhand):
    deskhand("call", "add_contact", "name=Eve\x1b[2J", "email=eve@example.org")
    assert "\x1b" not in deskhand("call", "find_contact")[1] + deskhand("activity")[1]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["call", "fly"], "no tool 'fly'"),
        (["call", "set_alarm", "seven"], "not NAME=VALUE"),
        (["call", "set_alarm", "when=flurbsday"], "flurbsday"),
        (["approve", "9" * 30], "no action"),
        (["undo"], "nothing to undo"),
        (["dance"], "No such command"),
        (["ask", "--no-download", "hello"], "--no-download forbids"),
        (["ask", "--model", "nonesuch", "hello"], "no model or readable file"),
        (["ask", "--model", __file__, "hello"], "GGUF"),
        (["ask", "word " * 1000], "the limit is 4,000"),
    ],
)
def test_a_failure_is_one_line_that_names_the_cause(deskhand, arguments, cause):
    status, out, err = deskhand(*arguments)
    assert (status != 0, out, err.count("\n")) == (True, "", 1)
    assert cause in err


def test_settings_are_saved_though_the_window_is_reading_them(services, monkeypatch):
    services.settings.update(theme="light")
    with services.paths.settings.open("rb") as reader:
        monkeypatch.setattr("time.sleep", lambda _: reader.close())
        services.settings.update(theme="dark")
    assert services.settings.load().theme == "dark"


def test_faulty_settings_are_named_and_kept(deskhand, services):
    services.settings.update(theme="dark")
    services.paths.settings.write_text('{"theme": "mauve"}')
    assert "fault in theme" in deskhand("when", "noon")[2]
    assert "mauve" in services.paths.settings.read_text()


def test_commands_without_a_model_load_neither_qt_nor_llama():
    script = (
        "import sys; from deskhand.cli.main import run; run(['call', 'list_events']);"
        "sys.exit(bool({'PySide6', 'llama_cpp', 'numpy'} & set(sys.modules)))"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (done.returncode, done.stdout[:9]) == (0, "No events")


def test_the_log_holds_no_content(tmp_path, monkeypatch):
    monkeypatch.setattr(logging.root, "handlers", [])
    monkeypatch.setattr(logging, "captureWarnings", lambda capture: None)
    logs.start(tmp_path / "log")
    try:
        raise ValueError("secret")
    except ValueError:
        logging.getLogger("deskhand.test").exception("Failed on %s", "secret")
    logging.getLogger("library").error("Got secret")
    logging.root.handlers[0].close()
    text = (tmp_path / "log").read_text()
    assert "ValueError" in text
    assert "secret" not in text

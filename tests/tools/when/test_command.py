import json

import pytest

from deskhand.cli.when import when


@pytest.fixture(autouse=True)
def _frozen(monkeypatch, setting):
    monkeypatch.setattr("deskhand.bootstrap.Services.time_setting", lambda self: setting)


def test_json_is_in_local_time(capsys):
    when(["June 1", "6pm JST", "for 2 hours"], as_json=True)
    answer = json.loads(capsys.readouterr().out)
    assert (answer["start"], answer["end"]) == ("2028-06-01T10:00", "2028-06-01T12:00")
    assert answer["seconds"] == 7200


def test_text_names_the_last_day(capsys):
    when(["June 3-6"])
    assert capsys.readouterr().out == "Sat 3 Jun 2028 to Tue 6 Jun 2028\n"

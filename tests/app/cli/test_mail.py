"""Attachments and the signature from the command line."""

import json
from pathlib import Path

import pytest

from tests.support.attachments import AWKWARD, saved_in, with_files


@pytest.fixture(autouse=True)
def plans(deskhand, tmp_path):
    path = tmp_path / "plans.eml"
    path.write_bytes(with_files("Plans", {"../../Floor.pdf": AWKWARD, "run.sh": b"echo"}))
    assert deskhand("import", path)[0] == 0


def drafts(deskhand):
    return json.loads(deskhand("export", "--json")[1])["drafts"]


def test_listing_saving_and_opening(deskhand, tmp_path, monkeypatch):
    (folder := tmp_path / "saved").mkdir()
    assert deskhand("mail", "attachments", "plans")[1].split() == ["1", "Floor.pdf", "2", "run.sh"]
    deskhand("mail", "save", "plans", "--to", folder)
    deskhand("mail", "save", "m1", "1", "--to", folder)
    saved = saved_in(folder)
    assert saved == {"Floor.pdf": AWKWARD, "Floor (2).pdf": AWKWARD, "run.sh": b"echo"}

    opened = []
    monkeypatch.setattr("typer.launch", opened.append)
    refusals = {
        ("open", "m1"): "Name one of its attachments",
        ("open", "m1", "run.sh"): "Save this one",
        ("save", "m1", "3"): "no attachment '3'",
        ("save", "m1", "--to", tmp_path / "gone"): "No such file",
    }
    for arguments, cause in refusals.items():
        status, _, error = deskhand("mail", *arguments)
        assert (status, cause in error, opened) == (1, True, [])
    deskhand("mail", "open", "m1", "Floor.pdf")
    assert Path(*opened).read_bytes() == AWKWARD


def test_forwarding_attaching_and_undoing(deskhand, tmp_path):
    deskhand("mail", "signature", "-", lines="Robin\r\nHarbour\r\n")
    assert deskhand("mail", "signature", "x" * 3000)[0] == 1
    deskhand("call", "forward_email", "message=plans", "to=a@x.org", "cc=b@x.org")
    deskhand("mail", "attach", "d1", tmp_path / "plans.eml")
    deskhand("mail", "detach", "plans", "run.sh")
    (draft,) = drafts(deskhand)
    assert (draft["cc"], draft["attachments"]) == (["b@x.org"], ["Floor.pdf", "plans.eml"])
    assert draft["body"].startswith("-- \nRobin\nHarbour\n")
    deskhand("undo")
    assert "run.sh" in drafts(deskhand)[0]["attachments"]
    assert deskhand("call", "draft_email", "to=a@x.org", "body=Hi", "attach=plans.eml")[0] != 0

"""Read marks, junk and the way back from the trash, judged by the server."""

from dataclasses import replace

import pytest

from deskhand_tools.errors import ToolError
from deskhand_tools.mail import archive_delete, messages, read_marks
from tests.support.desk import ORIGIN
from tests.support.mail_servers import letter


def seen(mail):
    return {subject for subject, flags in mail.imap.flags().items() if b"\\Seen" in flags}


def unread(desk):
    return {message.subject for message in desk.messages() if message.unread}


def test_the_server_is_marked_only_after_approval_and_undo_asks_too(desk, any_mail, call):
    for subject in ("Oars", "Sails"):
        any_mail.imap.add(letter(subject))
    desk.sync()
    pending = call("mark_mail", message="oars", mark="read")
    assert any_mail.untouched()
    assert unread(desk) == {"Oars", "Sails"}
    desk.approve(pending)
    desk.sync()
    assert (seen(any_mail), unread(desk)) == ({"Oars"}, {"Sails"})
    with pytest.raises(ToolError, match="read already"):
        call("mark_mail", message="oars", mark="read")
    desk.approve(desk.toolbox.undo(ORIGIN))
    assert (seen(any_mail), unread(desk)) == (set(), {"Oars", "Sails"})


def test_all_takes_the_inbox_and_what_was_read_here(desk, mail, call):
    for subject in ("Oars", "Sails"):
        mail.imap.add(letter(subject))
    mail.imap.add(letter("Prize"), "Junk")
    desk.sync()
    desk.load(letter("Imported"))
    desk.do(messages.mark_read, "m1")
    assert desk.read(read_marks.read_only_here) == [1]
    desk.approve(call("mark_mail", message="all my unread mail", mark="read"))
    assert (seen(mail), unread(desk)) == ({"Oars", "Sails"}, {"Prize"})
    assert desk.read(read_marks.read_only_here) == []


def test_mail_that_left_the_server_is_not_marked(desk, mail, call):
    mail.imap.add(letter("Oars"))
    desk.sync()
    pending = call("mark_mail", message="oars", mark="read")
    mail.imap.empty()
    with pytest.raises(ToolError, match="changed on the server"):
        desk.approve(pending)
    assert unread(desk) == {"Oars"}


def test_imported_mail_is_marked_at_once_with_undo(desk, call):
    desk.load(letter("Oars"))
    assert call("mark_mail", message="oars", mark="read").card.headline == "Marked as read"
    assert unread(desk) == set()
    desk.toolbox.undo(ORIGIN)
    assert unread(desk) == {"Oars"}


def test_to_junk_and_to_the_trash_and_back(desk, any_mail, call):
    any_mail.imap.add(letter("Oars"))
    desk.sync()
    for folder, tool, more in (
        ("Junk", "mark_mail", {"mark": "junk"}),
        ("Trash", "delete_mail", {}),
    ):
        desk.approve(call(tool, message="oars", **more))
        assert (any_mail.imap.subjects(), any_mail.imap.subjects(folder)) == ([], ["Oars"])
        desk.approve(call("mark_mail", message="oars", mark="inbox"))
        assert (any_mail.imap.subjects(), any_mail.imap.subjects(folder)) == (["Oars"], [])


def test_junk_is_found_by_its_subject_once_it_was_listed(desk, mail, call):
    mail.imap.add(letter("Prize draw"), "Junk")
    desk.sync()
    with desk.toolbox.workspace.reading() as ctx:
        (junk,) = messages.list_all(ctx)
        with pytest.raises(ToolError, match="1 message in junk"):
            archive_delete.named(ctx, "prize draw")
        assert archive_delete.named(replace(ctx, recent=(junk.ref,)), "prize draw") == [junk.id]

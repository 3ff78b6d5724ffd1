import sqlite3
from contextlib import closing
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from deskhand_tools.contacts import importing, matrix_ids, store
from deskhand_tools.contacts.exporting import vcards
from deskhand_tools.contacts.vcard import Line
from deskhand_tools.core.activity import Origin
from deskhand_tools.core.workspace import Workspace
from deskhand_tools.errors import ToolError
from deskhand_tools.features import FEATURES
from deskhand_tools.matrix.simulated import SimulatedChat
from deskhand_tools.matrix.tools import read_messages
from deskhand_tools.outbox import entries
from deskhand_tools.storage import upgrade
from deskhand_tools.storage.database import Database

INES = "@ines:example.org"


@pytest.mark.parametrize(
    "text",
    [
        "IMPP:matrix:u/ines:example.org",
        "IMPP;PREF=1:matrix:u/ines%3Aexample.org?action=chat",
        "IMPP:matrix:@ines:example.org",
        "IMPP;X-SERVICE-TYPE=Matrix:matrix:ines:example.org",
        "item1.IMPP;X-SERVICE-TYPE=Matrix;type=pref:x-apple:%40ines:example.org",
        r"X-MATRIX:@ines\:example.org",
        "X-SOCIALPROFILE;TYPE=matrix:@ines:example.org",
        "URL:https://matrix.to/#/@ines:example.org",
    ],
)
def test_the_forms_that_address_books_write(text):
    assert matrix_ids.of_line(Line(text)) == INES


@pytest.mark.parametrize(
    "text",
    [
        "IMPP:xmpp:ines@matrix.example.org",
        "IMPP:matrix:r/crew:example.org",
        "IMPP;X-SERVICE-TYPE=Matrix:matrix:r/crew:example.org",
        "X-MATRIX:#crew:example.org",
        "X-MATRIX:ines",
        "URL:https://matrix.to/#/#crew:example.org",
        "NOTE:matrix:u/ines:example.org",
    ],
)
def test_rooms_and_other_services_are_no_ids(text):
    assert matrix_ids.of_line(Line(text)) == ""


@given(st.from_regex(r"@[!-9;-~]{1,20}:example\.org(:8448)?", fullmatch=True))
def test_any_id_is_read_as_it_was_written(matrix_id):
    assert matrix_ids.read(matrix_ids.written([], [matrix_id])) == (matrix_id,)


def test_ids_survive_import_edits_undo_and_export(toolbox, workspace, tmp_path):
    def save(**changes):
        def work(ctx):
            return store.save(ctx, replace(store.get(ctx, 1), **changes))

        toolbox.perform("save_contact", work, Origin("window"))

    def exported():
        with workspace.reading() as ctx:
            return [line for line in "".join(vcards(ctx)).split() if "ines" in line]

    path = tmp_path / "ines.vcf"
    for extra in ("IMPP:xmpp:ines@example.org", f"X-MATRIX:{INES}"):
        path.write_text(f"BEGIN:VCARD\nVERSION:3.0\nFN:Ines\n{extra}\nEND:VCARD\n")
        with workspace.writing() as ctx:
            importing.import_vcf(ctx, path, lambda done, total: None)
    save(note="Sails")
    assert exported() == ["IMPP:xmpp:ines@example.org", f"X-MATRIX:{INES}"]
    save(matrix_ids=("https://matrix.to/#/@ines:new.example",))
    assert exported() == ["IMPP:xmpp:ines@example.org", "IMPP:matrix:u/ines:new.example"]
    with pytest.raises(ToolError, match="not a Matrix id"):
        save(matrix_ids=("ines@example.org",))
    toolbox.undo(Origin("window"))
    assert exported()[1] == f"X-MATRIX:{INES}"


def test_add_contact_takes_a_matrix_id_for_an_address(call):
    call("add_contact", name="Ines", email=INES)
    assert call("find_contact", name=INES).card.text() == f"In your contacts: Ines, {INES}"


def test_a_database_from_before_matrix_keeps_its_data_and_gains_the_ids_in_its_cards(tmp_path):
    path = tmp_path / "old.db"
    upgrade.migrate(lambda: sqlite3.connect(path, isolation_level=None), "0006")
    letter = (
        '{"people": {"to": [["", "bo@example.org"]], "cc": [], "bcc": []},'
        ' "subject": "Sail", "body": "", "thread": [], "foreign": false}'
    )
    with closing(sqlite3.connect(path)) as old, old:
        old.execute(
            "INSERT INTO contacts (details, imported, vcard) VALUES (?, 1, ?)",
            ('{"name": "Ines"}', "VERSION:3.0\nFN:Ines\nIMPP:matrix:u/ines:example.org"),
        )
        old.execute("INSERT INTO accounts VALUES (1, 'mail', 'me', 'me', 'k', '{}', NULL, '')")
        old.execute(
            "INSERT INTO outbox VALUES (1, 1, 1, '<1@a>', 'waiting', '', '[]',"
            " '2030-01-01 00:00:00', 0, NULL, 'f', ?, x'00')",
            (letter,),
        )
    with closing(Database(path)) as database:
        workspace = Workspace(database, FEATURES)
        SimulatedChat.connect(workspace).receive(INES, "Hello")
        with workspace.reading() as ctx:
            assert [item.title for item in read_messages(ctx, "Ines").card.items] == ["Ines"]
            (mail,) = entries.list_all(ctx)
    assert (mail.item().title, mail.state, mail.channel.tool) == ("Sail", "waiting", "send_email")


@pytest.mark.parametrize(
    ("theirs", "ids"),
    [
        ("X-MATRIX:@other:example.org", [(INES,), ("@other:example.org",)]),
        (f"X-MATRIX:{INES}\nEMAIL:ines@example.org", [(INES,)]),
        ("IMPP:xmpp:ines@example.org", [(INES,)]),
    ],
)
def test_an_import_tells_namesakes_apart_by_id_and_loses_nothing(
    call, workspace, tmp_path, theirs, ids
):
    call("add_contact", name="Ines", email=INES)
    path = tmp_path / "ines.vcf"
    path.write_text(f"BEGIN:VCARD\nVERSION:3.0\nFN:Ines\n{theirs}\nEND:VCARD\n")
    with workspace.writing() as ctx:
        importing.import_vcf(ctx, path, lambda done, total: None)
        assert [contact.matrix_ids for contact in store.list_all(ctx)] == ids
        assert theirs.split()[-1] in "".join(vcards(ctx))

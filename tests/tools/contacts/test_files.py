from dataclasses import replace
from pathlib import Path

import pytest
import vobject
from hypothesis import given, settings
from hypothesis import strategies as st

from deskhand_tools.contacts import importing, store
from deskhand_tools.contacts.contact import Contact
from deskhand_tools.contacts.exporting import vcards
from deskhand_tools.core.activity import Origin
from deskhand_tools.errors import ToolError
from deskhand_tools.transfer.importing import import_files
from tests.support.homes import fresh_services
from tests.support.table_rows import snapshot

SAMPLES = Path(__file__).parent / "samples"
WINDOW = Origin("window")


def card(*lines):
    return "\r\n".join(("BEGIN:VCARD", "VERSION:3.0", *lines, "END:VCARD", "")).encode()


def exported(workspace):
    with workspace.reading() as ctx:
        return "".join(vcards(ctx))


def test_version_2_1_is_decoded_and_written_as_3(bring, people, workspace):
    bring("old-phone.vcf")
    lucja = people()["Łucja Żak"]
    assert lucja.emails == ("lucja@example.org", "lucja@work.example")
    assert lucja.note == "Top floor,\nring twice"
    assert people()["Søren Dahl"].organisation == "Dahl, Holm, Sales"
    assert next(vobject.readComponents(exported(workspace))).photo.value == b"ABCDEF"


def test_google_columns(bring, people):
    bring("google.csv")
    zoe = people()["Zoë Marchetti"]
    assert zoe.emails == ("zoe@kiln.example", "zm@example.org")
    assert (zoe.organisation, zoe.note) == ("Kiln, Clay", 'Pottery\non "Tuesdays"')
    assert zoe.labels["Via Lunga 3, Roma"] == "home"
    assert people()["Idris K Bello"].birthday == "--11-02"


def test_outlook_columns_and_the_files_own_date_order(bring, people):
    bring("outlook.csv")
    assert people()["Måns O’Hare"].emails == ("mans@fjord.example",)
    assert people()["Måns O’Hare"].addresses == ("Kajen 1, Malmö",)
    assert people()["Petra Voß"].birthday == "1975-04-05"
    assert people()["Harbour Taxis"].birthday == ""


def test_thunderbird_columns(bring, people):
    bring("thunderbird.csv")
    lea = people()["Léa Fournier"]
    assert (lea.birthday, lea.phones) == ("1988-12-03", ("06 55 50 10 10",))
    assert set(people()) == {"Léa Fournier", "only@example.org"}


@pytest.mark.parametrize("name", sorted(path.name for path in SAMPLES.iterdir()))
def test_importing_again_or_from_an_export_adds_nothing(bring, workspace, name):
    added = bring(name).added
    before = snapshot(workspace, "contacts")
    assert bring(name).unchanged == added > 0
    assert bring("out.vcf", exported(workspace).encode()).unchanged == added
    assert snapshot(workspace, "contacts") == before


@pytest.mark.parametrize(
    "content",
    [
        "sep=;\nName;Email\nJoão;j@example.org\n".encode("cp1252"),
        "My contacts\n\nNAME\tE-Mail\r\n\t\r\nJoão\tj@example.org\r\n".encode("utf-16"),
        '\ufeff Name , Email \r"João", j@example.org \r'.encode(),
    ],
)
def test_tables_as_spreadsheets_save_them(bring, people, content):
    bring("saved.csv", content)
    assert {name: one.emails for name, one in people().items()} == {"João": ("j@example.org",)}


def test_doubtful_cells_are_reported(bring, people):
    rows = b"Name,Phone,Birthday\nAda,4.91E+11,04/05/1990\nLee, Bo,555 0100,1990-01-01\n"
    report = bring("odd.csv", rows)
    assert (people()["Ada"].phones, people()["Ada"].birthday) == ((), "1990-05-04")
    assert ["4.91E+11" in report.warnings[0], "day first" in report.warnings[1]] == [True, True]
    assert report.skipped[0].startswith("Line 3: it has more cells")


def test_table_that_was_rearranged_and_summed(bring, people):
    rows = (
        b"Name,Secondary Email,Primary Email,Birthday\nAda,b@x.org,a@x.org,3 May 1990\nTotal,,,1\n"
    )
    assert bring("sheet.csv", rows).skipped == ["Line 3: it is a row of totals."]
    assert (people()["Ada"].emails[0], people()["Ada"].birthday) == ("a@x.org", "1990-05-03")


def test_fold_inside_a_character(bring, people):
    bring("fold.vcf", card("FN:Zoë").replace(b"\xc3", b"\xc3\r\n "))
    assert set(people()) == {"Zoë"}


def test_broken_cards_are_skipped_and_the_rest_come_in(bring, people):
    report = bring("cut.vcf", b"BEGIN:VCARD\r\nFN:Cut\r\n" + card("FN:Whole") + card("NOTE:x"))
    assert set(people()) == {"Whole"}
    assert report.skipped == [
        "The card at line 1: it is cut short.",
        "The contact at line 7: it has no name, email or phone.",
    ]


def test_same_person_from_elsewhere_is_merged_and_a_namesake_is_not(bring, people, workspace):
    bring("people.vcf")
    rows = b"Name,Email,Phone\nTom Riedel,RIEDEL@example.org,555 0100\nTom Akande,t@x.example,\n"
    report = bring("more.csv", rows)
    assert (report.updated, report.added) == (1, 1)
    assert people()["Tom Riedel"].phones == ("555 0100",)
    assert bring("more.csv", rows).unchanged == 2


def test_newer_card_replaces_ours_but_an_older_one_keeps_our_edit(bring, call, people):
    bring("a.vcf", card("UID:1", "FN:Ada", "TEL:111"))
    bring("b.vcf", card("UID:1", "FN:Ada", "TEL:222"))
    call("add_contact", name="Ada", phone="333")
    assert "newer" in bring("a.vcf", card("UID:1", "FN:Ada", "TEL:111")).warnings[0]
    assert people()["Ada"].phones == ("222", "333")


@pytest.mark.parametrize("identity", [(), ("UID:7",), ("UID:7", "REV:20990101T000000Z")])
def test_importing_a_card_again_keeps_what_was_merged_into_it(bring, people, workspace, identity):
    original = card(*identity, "FN:Ivo Lenz", "EMAIL:ivo@example.org")
    bring("a.vcf", original)
    bring("b.csv", b"Name,Email,Phone\nIvo Lenz,ivo@example.org,555 0188\n")
    before = snapshot(workspace, "contacts")
    report = bring("a.vcf", original)
    assert (report.unchanged, report.warnings) == (1, [])
    assert snapshot(workspace, "contacts") == before
    assert people()["Ivo Lenz"].phones == ("555 0188",)


def test_a_later_card_brings_its_changes_and_keeps_ours(bring, people):
    bring("a.vcf", card("UID:7", "REV:20200101T000000Z", "FN:Ivo", "EMAIL:old@example.org"))
    bring("b.csv", b"Name,Email,Phone\nIvo,old@example.org,555 0188\n")
    bring("a.vcf", card("UID:7", "REV:20210101T000000Z", "FN:Ivo", "EMAIL:new@example.org"))
    assert (people()["Ivo"].emails, people()["Ivo"].phones) == (("new@example.org",), ("555 0188",))


@pytest.mark.parametrize(
    "bad",
    [
        b"TITLE;CHARSET=UTF-8;ENCODING=QUOTED-PRINTABLE:=43=68=C3",
        b"TITLE;ENCODING=QUOTED-PRINTABLE:=81=FF",
        b"TITLE:\xe3\x81",
        b'TITLE;X="open:chef',
    ],
)
def test_a_bad_line_costs_only_itself(bring, people, bad):
    report = bring("a.vcf", card("FN:Zoë", "BAD", "TEL:555 0188").replace(b"BAD", bad))
    assert people()["Zoë"].phones == ("555 0188",)
    assert len(report.warnings) == 1


@pytest.mark.parametrize("bad", [b'"Al,a@x.org', b'"Al","two\nlines" x"', b"Al\xe3\x81,a@x.org"])
def test_a_bad_row_costs_only_itself(bring, people, bad):
    report = bring("a.csv", b"Name,Email\n" + bad + "\nZoë,z@x.org\n".encode())
    assert set(people()) == {"Zoë"}
    assert report.skipped[0].startswith("Line 2")


@pytest.mark.parametrize("mark", ["KIND:Group", "X-ADDRESSBOOKSERVER-KIND:group"])
def test_a_group_is_no_contact(bring, people, mark):
    report = bring("a.vcf", card("FN:Rowers", mark) + card("FN:Boat hire", "KIND:org"))
    assert set(people()) == {"Boat hire"}
    assert "is a group" in report.skipped[0]


@pytest.mark.parametrize(
    "phone", ["555\u20110188", "\u202a(+1) 555\u22120188\u202c", "５５５ー０１８８", "٥٥٥ ٠١٨٨"]
)
def test_a_number_in_any_typography_is_a_number(bring, workspace, phone):
    assert bring("a.csv", f"Name,Phone\nIvo,{phone}\n".encode()).warnings == []
    with workspace.reading() as ctx:
        assert [one.name for one in store.find(ctx, "555-0188")] == ["Ivo"]


@pytest.mark.parametrize(
    ("name", "content", "typed"),
    [
        ("a.vcf", card("FN:Łukasz Sørby"), "lukasz sorby"),
        ("a.vcf", card("FN:高橋 健"), "高橋健"),
        ("a.vcf", card("FN:김민준"), "민준"),
        ("a.vcf", card("FN:高橋健", "X-PHONETIC-LAST-NAME:タカハシ"), "たかはし"),
        ("a.vcf", card("FN:高橋健", "SOUND;X-IRMC-N:ﾀｶﾊｼ;ｹﾝ;;;"), "タカハシ"),
        ("a.vcf", card("FN:高橋健", 'N;SORT-AS="Takahashi,Ken":高橋;健;;;'), "Ken Takahashi"),
        ("a.csv", "First Name,Phonetic First Name\n健,Ken\n".encode(), "ken"),
    ],
)
def test_a_contact_is_found_as_people_type_the_name(bring, workspace, name, content, typed):
    bring("other.vcf", card("FN:高木 花"))
    bring(name, content)
    with workspace.reading() as ctx:
        assert [one.id for one in store.find(ctx, typed)] == [2]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("x.vcf", b"<html>", "holds no vCard"),
        ("x.csv", b"\r\n", "empty"),
        ("x.csv", b"Date,Amount\n1,2\n", "no header"),
        ("x.csv", b"Name,Email\n" + b'"A"da,a@example.org\n' * 201, "Over 200 rows"),
        ("x.vcf", card("FN:A") * 4, "over 3 contacts"),
    ],
)
def test_unreadable_file_is_refused_with_its_cause(bring, monkeypatch, name, content, cause):
    monkeypatch.setattr(importing, "MAX_CONTACTS", 3)
    with pytest.raises(ToolError, match=cause):
        bring(name, content)


texts = st.text(st.sampled_from("aZé山😀 ,;:\\n\"'=\n"), max_size=60).map(str.strip)
lines = texts.map(lambda text: " ".join(text.split()))
contacts = st.builds(
    Contact,
    name=lines.filter(bool),
    emails=st.lists(st.sampled_from(["a@x.org", "b+c@y.org"]), unique=True).map(tuple),
    phones=st.lists(st.sampled_from(["+1 555 0100", "(030) 12"]), unique=True).map(tuple),
    addresses=st.lists(lines.filter(bool), max_size=2, unique=True).map(tuple),
    nicknames=st.lists(lines.filter(bool), max_size=2, unique=True).map(tuple),
    organisation=lines,
    birthday=st.sampled_from(["", "--02-29", "1970-01-31"]),
    note=texts,
)


@settings(max_examples=30)
@given(st.lists(contacts, min_size=1, max_size=3))
def test_export_then_import_is_the_identity(wanted):
    with fresh_services() as first, fresh_services() as second:
        with first.workspace.writing() as ctx:
            for contact in wanted:
                store.save(ctx, contact)
        path = first.paths.home / "out.vcf"
        path.write_bytes(exported(first.workspace).encode())
        import_files(second.toolbox, [path], WINDOW)
        with second.workspace.reading() as ctx:
            found = sorted(store.list_all(ctx), key=lambda one: one.id)
        assert [replace(one, id=0, foreign=False) for one in found] == wanted
        assert exported(second.workspace) == exported(first.workspace)


@settings(max_examples=20)
@given(contacts, contacts)
def test_undo_restores_the_exact_rows(one, other):
    with fresh_services() as services:
        states = []
        for work in (
            lambda ctx: store.save(ctx, one),
            lambda ctx: store.save(ctx, replace(other, id=1)),
            lambda ctx: store.delete(ctx, 1),
        ):
            before = snapshot(services.workspace, "contacts")
            if services.toolbox.perform("edit", work, WINDOW).change_id:
                states.append(before)
        for state in reversed(states):
            services.toolbox.undo(WINDOW)
            assert snapshot(services.workspace, "contacts") == state


@settings(max_examples=120)
@given(st.sampled_from(sorted(SAMPLES.iterdir())), st.data())
def test_damaged_file_is_read_or_refused_and_never_crashes(sample, data):
    content = bytearray(sample.read_bytes())
    for _ in range(4):
        at = data.draw(st.integers(0, len(content)))
        junk = st.sampled_from([b"", b"\n", b";", b":", b"=", b'"', b"\0", b"\xff", b",", b" "])
        content[at : at + data.draw(st.integers(0, 12))] = data.draw(junk)
    with fresh_services() as services:
        path = services.paths.home / sample.name
        path.write_bytes(content)
        try:
            import_files(services.toolbox, [path], WINDOW)
        except ToolError:
            assert snapshot(services.workspace, "contacts") == {"contacts": []}
        else:
            assert import_files(services.toolbox, [path], WINDOW)[0].change_id is None

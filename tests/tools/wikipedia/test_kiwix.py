"""Against the real kiwix-serve, and the shapes that newer versions document."""

import json
from dataclasses import replace

import httpx2
import pytest

from deskhand.cli.main import run
from deskhand_tools.core.activity import Origin
from deskhand_tools.errors import NotFoundError, QuestionError, ToolError
from deskhand_tools.wikipedia import connecting, extract, operations
from tests.support.encyclopedias import connect


@pytest.fixture
def source(services, kiwix):
    source, _ = connecting.to_kiwix(kiwix)
    connect(services, source)
    return source


@pytest.mark.parametrize(
    ("query", "title", "words"),
    [
        ("Mount Velk", "Mount Velk", "Mount Velk is a peak in Norland. Walkers"),
        ("How tall is Mount Velk?", "Mount Velk", "[…] Its elevation is 2,914 metres."),
        ("how high is mount velk", "Mount Velk", "2,914"),
        ("first ascent of Mount Velk", "Mount Velk", "First ascent: 1871 by Ida Rask"),
        ("tell me about Old Whitecap", "Mount Velk", "a peak"),
        ("what's the capital of Norland?", "Norland", "Tessby"),
        ("how many people live in Norland", "Norland", "412,000"),
        ("Norland's population", "Norland", "412,000"),
        ("when was Ida Rask born", "Ida Rask", "1840"),
        ("who was rask the surveyor", "Ida Rask", "surveyor"),
        ("When was the Bridge of Larks built?", "Bridge of Larks", "1902"),
        ("what do marsh herons eat", "Marsh heron", "eels"),
        ("what colour is a marsh heron", "Marsh heron", "wading"),
        ("who wrote Salt & Æther", "Salt & Æther", "with <b> on its cover"),
        ("look up Rask's law on Wikipedia", "Rask's law", "fog"),
        ("what is the longest river of Norland", "Orm (river)", "longest"),
        ("Orm (band)", "Orm (band)", "folk"),
    ],
)
def test_a_question_finds_its_answer(source, call, query, title, words):
    (item,) = call("look_up", query=query).card.items
    assert item.title == title
    assert words in item.body
    assert len(item.body) <= extract.MAX_CHARACTERS
    assert httpx2.get(item.link, follow_redirects=True).status_code == 200


def test_the_card_credits_its_source_and_marks_the_text(source, call, kiwix):
    card = call("look_up", query="Mount Velk").card
    assert card.items[0].detail == f"from Small Wikipedia, {kiwix}/pedia_en/Mount_Velk.html"
    assert card.items[0].untrusted
    assert card.notes == (operations.CREDIT,)


def test_a_partial_match_says_so(source, call):
    assert operations.NEAREST in call("look_up", query="Mount Velk ski lifts").card.notes


@pytest.mark.parametrize("query", ["Mount Zorblax", "who is Zed Quill", 'a" OR \\ <x>&=%00'])
def test_no_match(source, call, query):
    with pytest.raises(NotFoundError, match="has no article on"):
        call("look_up", query=query)


def test_several_meanings_become_a_question(source, call):
    with pytest.raises(QuestionError, match="several meanings") as asked:
        call("look_up", query="what is Orm")
    assert sorted(value for _, value in asked.value.choices) == ["Orm (band)", "Orm (river)"]


def test_a_server_at_home_needs_no_approval(source, toolbox):
    result = toolbox.call("look_up", {"query": "Norland"}, Origin("assistant", "and that one?"))
    assert result.card.items[0].title == "Norland"


def test_another_book_is_searched_by_title_and_not_credited_to_wikipedia(services, kiwix, call):
    connect(services, connecting.to_kiwix(kiwix, "cookery")[0])
    card = call("look_up", query="what is eel pie").card
    assert (card.items[0].body, card.notes) == ("Bake it.", ())


def test_a_book_that_has_gone(services, source, call):
    connect(services, replace(source, book="pedia_old"))
    with pytest.raises(ToolError, match="no longer has the book"):
        call("look_up", query="Norland")


def test_an_address_is_taken_as_people_paste_it(kiwix):
    bare = kiwix.removeprefix("http://")
    for pasted in (bare, f" {kiwix}/ ", f"{kiwix}/viewer#pedia_en/Orm", f"{kiwix}/content/a/b"):
        assert connecting.to_kiwix(pasted)[0].url == kiwix
    assert connecting.to_kiwix(bare.replace("127.0.0.1", "localhost"))[0].book == "pedia_en"


def test_the_commands(kiwix, capsys):
    def deskhand(*arguments):
        return run(list(arguments)), "".join(capsys.readouterr())

    status, text = deskhand("call", "look_up", "query=Norland")
    assert status
    assert "No source of facts" in text
    assert "It has pedia_en, cookery" in deskhand("facts", "connect", "kiwix", kiwix, "--book=x")[1]
    assert "no Kiwix library" in deskhand("facts", "connect", "kiwix", f"{kiwix}x")[1]
    assert json.loads(deskhand("facts", "status", "--json")[1]) == {"connected": False}
    assert "go to 127.0.0.1:" in deskhand("facts", "connect", "kiwix", kiwix)[1]
    state = json.loads(deskhand("facts", "status", "--json")[1])
    assert (state["book"], state["online"]) == ("pedia_en", False)
    assert "island country" in deskhand("call", "look_up", "query=Norland")[1]
    assert deskhand("facts", "disconnect")[0] == 0
    assert deskhand("call", "look_up", "query=Norland")[0]


def test_newer_servers_keep_books_under_content(services, site, call):
    answers = {
        "/catalog/v2/entries": b"""<feed xmlns="http://www.w3.org/2005/Atom"><entry>
            <title>Wikipedia</title><name>wikipedia_en_all</name>
            <link href="/catalog/v2/illustration/1/?size=48&x=1" type="image/png"/>
            <link type="text/html" href="/content/wiki_2026-06"/></entry></feed>""",
        "/suggest": [{"value": "fog ", "label": "containing 'fog'...", "kind": "pattern"}],
        "/search": b"""<rss><channel><item><title>Fog</title>
            <link>/content/wiki_2026-06/A/Fog%3F</link></item></channel></rss>""",
        "/raw/wiki_2026-06/content/A/Fog%3F": b"<p>Fog is low cloud.</p>",
    }
    site.answer = lambda request: request.reply(answers[request.route])
    connect(services, connecting.to_kiwix(site.url)[0])
    assert call("look_up", query="fog").card.items[0].body == "Fog is low cloud."

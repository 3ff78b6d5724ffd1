"""Queries, addresses and pages, with no server."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from deskhand_tools.errors import QuestionError, ToolError
from deskhand_tools.wikipedia import connecting, pages, query
from deskhand_tools.wikipedia.articles import Article
from deskhand_tools.wikipedia.extract import MAX_CHARACTERS, extract
from deskhand_tools.wikipedia.source import Source


@pytest.mark.parametrize(
    ("asked", "subject"),
    [
        ("How deep is Lake Baikal?", "Lake Baikal"),
        ("can you tell me who painted the Night Watch", "Night Watch"),
        ("in what year was Lima founded", "Lima"),
        ("what does entropy mean", "entropy"),
        ("look Hokkaido up for me", "Hokkaido"),
        ("what does Wikipedia say about tides", "tides"),
        ("who are The Who", "The Who"),
        ("Who Framed Roger Rabbit", "Who Framed Roger Rabbit"),
        ("what is venture capital", "venture capital"),
        ("tall ships", "tall ships"),
        ("search engine", "search engine"),
        ("look up check valve", "check valve"),
        ("search for tides", "tides"),
        ("search wikipedia", "wikipedia"),
        ("check Wikipedia for tides", "tides"),
        ("Search Lake Baikal", "Lake Baikal"),
        ("Hey Jude", "Hey Jude"),
        ("tell me about Please Please Me", "Please Please Me"),
        ("Hey Deskhand, please look up Lima", "Lima"),
        ("So I wonder where Lima is", "Lima"),
        ("what is C++?", "C++"),
        ('insource:"x" -y', "insource x y"),
        ("what is हिन्दी", "हिन्दी"),
    ],
)
def test_the_subject(asked, subject):
    assert query.subject(asked) == subject


WORDS = st.sampled_from("what is the of 's Velk's capital born look up please ? A".split())


@given(st.text(max_size=40) | st.lists(WORDS, max_size=6).map(" ".join))
def test_a_subject_adds_nothing_to_its_query(text):
    assert query.is_from(query.subject(text), text)
    assert query.subject(text) or not any(map(str.isalnum, text))


def test_an_empty_query_is_asked_for_and_a_long_one_refused():
    with pytest.raises(QuestionError):
        query.checked(" ? ")
    with pytest.raises(ToolError, match="up to 300"):
        query.checked("a" * 301)


@given(
    st.lists(st.text(min_size=1) | st.just("Long words. " * 90) | st.just("x" * 999), min_size=1)
)
def test_an_extract_is_short(paragraphs):
    assert len(extract(Article("T", "", tuple(paragraphs)), "how long")) <= MAX_CHARACTERS


@given(st.binary(max_size=200) | st.just(b"<div>" * 100_000))
def test_any_bytes_can_be_read_as_a_page(content):
    article = pages.read(content, "Title", "link")
    assert article is None or article.title


def test_only_the_prose_that_a_reader_sees_is_kept():
    html = """<script>run()</script><p hidden>No.</p><div class="hatnote"><p>No.</p></div>
        <p>A \u202epeak<sup class="reference">[1]</sup><!-- no --><i style="display: none">no</i>.
        """
    assert pages.read(html.encode(), "Velk", "").paragraphs == ("A peak.",)


@pytest.mark.parametrize(
    ("host", "online"),
    [
        *((host, False) for host in ("localhost", "[::1]", "192.168.1.9", "attic", "nas.local")),
        *((host, True) for host in ("203.0.113.9", "3405803785", "0xcb007109", "[2001:db8::1]")),
        *((host, True) for host in ("books.example.org", "10.0.0.1.example.org", "172.32.0.1")),
    ],
)
def test_what_counts_as_online(host, online):
    assert Source("kiwix", f"http://{host}:8080").online is online


@pytest.mark.parametrize(
    "text", ["", "a b", "ftp://a", "http://", "a:port", "[", "me:pw@a", "a..b"]
)
def test_what_is_no_address(text, monkeypatch):
    monkeypatch.delattr(connecting, "Site")
    with pytest.raises(ToolError, match="address"):
        connecting.to_kiwix(text)

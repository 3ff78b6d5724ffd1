"""Connecting a source in Settings, and the card of an article."""

import pytest
from PySide6.QtGui import QDesktopServices

from deskhand.ui.chat.cards import CardView, PendingView
from deskhand.ui.settings import facts
from deskhand_tools.core.activity import Origin
from deskhand_tools.wikipedia.source import Source
from tests.support.encyclopedias import Website, connect, free_port, kiwix_serve


@pytest.fixture
def source(user, services):
    user.visit("settings", "facts")
    return lambda: services.settings.load().preferences.facts


def test_kiwix_is_connected_read_and_disconnected(user, source, call, tmp_path, monkeypatch):
    with kiwix_serve(tmp_path) as url:
        user.fill("Kiwix address", url)
        user.click("Connect Kiwix")
        card = call("look_up", query="Salt & Æther").card
    assert "Small Wikipedia at 127.0.0.1" in user.reads()
    assert "Nothing goes to the internet" in user.reads()
    books = user.find("Book")
    books.setCurrentText("cookery")
    books.activated.emit(books.currentIndex())
    assert (source().title, source().is_wikipedia) == ("Cookery", False)
    user.click("Disconnect")
    assert source() is None

    opened = []
    monkeypatch.setattr(QDesktopServices, "openUrl", opened.append)
    view = CardView(user.shell, "look_up", card, None)
    view.show()
    assert "with <b> on its cover" in user.reads(view)
    user.click("Open article", view)
    assert [link.path() for link in opened] == ["/books/pedia_en/Salt_&_Æther.html"]


def test_wikipedia_names_its_host_before_and_after(user, source, monkeypatch):
    assert "over the internet to en.wikipedia.org" in user.reads()
    with Website() as site:
        monkeypatch.setattr(facts, "WIKIPEDIA", site.url)
        user.click("Connect Wikipedia")
    assert source().online
    assert f"over the internet to {site.host}" in user.reads()


def test_a_look_up_that_is_approved_later_shows_its_article(user, services, toolbox):
    with Website() as site:
        connect(services, Source("wikipedia", site.url))
        view = PendingView(user.shell, toolbox.call("look_up", {"query": "Velk"}, Origin("model")))
        view.show()
        user.click("Review", view)
        user.approve()
    assert "a peak in Norland" in user.reads(view)


def test_a_failure_is_shown_and_nothing_is_saved(user, source):
    user.fill("Kiwix address", f"127.0.0.1:{free_port()}")
    user.click("Connect Kiwix")
    assert "Nothing answers at" in user.reads()
    assert user.find("Connect Kiwix").isEnabled()
    assert source() is None

"""A reply that is begun before its request is made."""

from threading import Event

import pytest

from deskhand_models.catalog import Sampling
from deskhand_models.errors import StoppedError
from tests.models.samples import FAMILIES, PREFIX, request

ASKED = request("wifi on please", thinking=True)


@pytest.fixture(params=FAMILIES)
def engine(load, request):
    engine = load(request.param, sampling=Sampling())
    list(engine.prepare(PREFIX, Event()))
    return engine


def stop_after(engine, passes):
    stop, feed = Event(), engine.context.feed
    engine.fed.clear()

    def counting(*arguments, **options):
        feed(*arguments, **options)
        if len(engine.fed) >= passes:
            stop.set()

    engine.context.feed = counting
    return stop


def test_a_finished_reply_is_given_with_no_more_work_and_only_once(engine):
    engine.think_ahead(ASKED, Event())
    engine.fed.clear()
    assert list(engine.generate(ASKED, Event()))[-1].message.calls
    assert not engine.fed
    list(engine.generate(ASKED, Event()))
    assert engine.fed


@pytest.mark.parametrize("passes", [1, 3, 6])
def test_a_paused_reply_goes_on_without_reading_the_request_again(engine, passes):
    engine.think_ahead(ASKED, stop_after(engine, passes))
    assert len(engine.fed) <= passes
    *deltas, reply = engine.generate(ASKED, Event())
    assert reply.message.calls
    assert "".join(it.text for it in deltas) == reply.message.reasoning
    assert "".join(engine.fed).count("wifi on please") == 1


def test_the_reply_to_other_words_is_dropped(engine):
    engine.think_ahead(ASKED, Event())
    engine.fed.clear()
    list(engine.generate(request("wifi on please, no, off", thinking=True), Event()))
    assert "no, off" in "".join(engine.fed)


def test_typing_on_after_a_pause_reads_only_the_new_words(engine):
    engine.read_ahead(ASKED, Event())
    engine.think_ahead(ASKED, Event())
    engine.fed.clear()
    engine.read_ahead(request("wifi on please and th", thinking=True), Event())
    assert "".join(engine.fed).strip() in ("please and", "and")


def test_stop_ends_a_reply_that_was_begun_early(load):
    engine = load(thinking_budget=60)
    list(engine.prepare(PREFIX, Event()))
    engine.think_ahead(ASKED, stop_after(engine, 8))
    assert engine._begun
    with pytest.raises(StoppedError):
        list(engine.generate(ASKED, stop_after(engine, 1)))

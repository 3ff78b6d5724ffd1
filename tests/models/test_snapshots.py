import os
from dataclasses import replace
from threading import Event

import numpy as np
import pytest

from deskhand_models.errors import StoppedError
from deskhand_models.local import context
from deskhand_models.local.store import Store
from deskhand_models.messages import Call, Message, Preparing
from tests.models.samples import FAMILIES, ONE_CHOICE, PREFIX, request, run
from tests.support.tiny_model import write_tiny_model

OTHER = replace(PREFIX, system="Answer in rhyme.")
TURN = ("wifi on", Message("assistant", "", "Easy.", (Call("set_wifi", {"on": True}),)))
TURN += (Message("tool", "Done."),)
both_families = pytest.mark.parametrize("name", FAMILIES)


def logits_after(engine, *messages, **options):
    engine.fed.clear()
    run(engine, *messages, constraint=ONE_CHOICE, **options)
    return engine.context.logits().copy()


def computed_prefix(engine):
    return "Does set_alarm" in "".join(engine.fed)


def assert_close(first, second):
    """Batches of other sizes round differently."""
    np.testing.assert_allclose(first, second, atol=0.03)


@both_families
def test_a_restored_prefix_gives_the_logits_of_a_computed_one(load, name):
    first, second = load(name), load(name)
    computed, restored = logits_after(first, "wifi on"), logits_after(second, "wifi on")
    assert computed_prefix(first)
    assert not computed_prefix(second)
    np.testing.assert_array_equal(restored, computed)
    assert np.abs(logits_after(second, "wifi on", prefix=OTHER) - computed).max() > 0


@both_families
def test_a_later_turn_reads_nothing_before_the_last_one(load, name):
    engine, second = load(name), (*TURN, "now off", Message("assistant", "Off."))
    for messages in (TURN[:1], TURN, second[:-1]):
        logits_after(engine, *messages)
    continued = logits_after(engine, *second, "and on")
    assert "wifi on" not in "".join(engine.fed)
    assert_close(continued, logits_after(load(name, snapshots="other"), *second, "and on"))


@both_families
@pytest.mark.parametrize(
    ("typed", "left"),
    [
        ([""], "now turn it off"),
        (["now tu", "now turn it o"], " off"),
        (["now put it ", "now turn "], " it off"),
        (["something else entirely"], "now turn it off"),
    ],
)
def test_what_was_read_ahead_is_not_read_after_enter(load, name, typed, left):
    engine = load(name)
    logits_after(engine, *TURN)
    for text in typed:
        engine.read_ahead(request(*TURN, text), Event())
    continued = logits_after(engine, *TURN, "now turn it off")
    assert "".join(engine.fed).startswith(left)
    assert_close(continued, logits_after(load(name, snapshots="other"), *TURN, "now turn it off"))


def test_reading_ahead_keeps_what_it_read_when_it_gives_way(load):
    engine, text = load(), "a request that is much longer than a single batch of tokens "
    list(engine.prepare(PREFIX, Event()))
    engine.fed.clear()
    engine.read_ahead(request(text), SetOnceAsked())
    (read,) = engine.fed
    logits_after(engine, text)
    assert (read + "".join(engine.fed)).startswith(text.strip())


def test_a_question_aside_sees_nothing_of_the_conversation_and_leaves_it_in_place(load):
    engine = load()
    reply = run(engine, "wifi on", constraint=ONE_CHOICE)[-1].message
    aside = replace(request("which tools?", constraint=ONE_CHOICE), aside=True)
    list(engine.generate(aside, Event()))
    answered = engine.context.logits().copy()
    continued = logits_after(engine, "wifi on", reply, TURN[-1])
    assert "wifi on" not in "".join(engine.fed)
    assert_close(continued, logits_after(load(), "wifi on", reply, TURN[-1]))
    assert_close(answered, logits_after(load(), "which tools?"))


@both_families
def test_a_cache_that_has_grown_gives_the_same_logits(load, name, monkeypatch):
    turns = [(*TURN, "again " * count) for count in (1, 90, 2)]
    roomy = load(name)
    expected = [logits_after(roomy, *messages) for messages in turns]
    monkeypatch.setattr(context, "GROWTH", 256)
    engine = load(name)
    for messages, logits in zip(turns, expected, strict=True):
        assert_close(logits_after(engine, *messages), logits)
    assert not computed_prefix(engine)


@both_families
def test_the_next_step_of_a_turn_goes_on_from_the_reply(load, name):
    engine = load(name)
    reply = run(engine, "wifi on", constraint=ONE_CHOICE)[-1].message
    continued = logits_after(engine, "wifi on", reply, TURN[-1])
    assert "".join(engine.fed).count("set_wifi") == 1
    assert_close(continued, logits_after(load(name), "wifi on", reply, TURN[-1]))


@both_families
def test_prefixes_can_alternate(load, name):
    engine = load(name)
    expected = [logits_after(engine, "hi", prefix=prefix) for prefix in (PREFIX, OTHER)]
    for prefix, logits in zip((PREFIX, OTHER), expected, strict=True):
        np.testing.assert_array_equal(logits_after(engine, "hi", prefix=prefix), logits)
        assert engine.fed
        assert not any("Help with" in it or "rhyme" in it for it in engine.fed)


@both_families
def test_the_disk_holds_the_same_bytes_whatever_was_asked(load, name, tmp_path):
    def stored(folder, text):
        engine = load(name, snapshots=folder)
        for prefix in (PREFIX, OTHER):
            run(engine, text, prefix=prefix)
        return {path.name: path.read_bytes() for path in (tmp_path / folder).iterdir()}

    assert stored("one", "my PIN is 4711") == stored("two", "see the oncologist on Friday")


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: data[: len(data) // 2],
        lambda data: data[:900] + bytes([data[900] ^ 1]) + data[901:],
        lambda data: data + b"more",
    ],
)
def test_a_damaged_snapshot_is_rebuilt(load, tmp_path, damage):
    expected = logits_after(load(), "hi")
    for path in (tmp_path / "snapshots").iterdir():
        path.write_bytes(damage(path.read_bytes()))
    for rebuilds in (True, False):
        engine = load()
        np.testing.assert_array_equal(logits_after(engine, "hi"), expected)
        assert computed_prefix(engine) is rebuilds


def test_a_replaced_model_file_does_not_use_the_old_snapshot(load, tmp_path):
    path = tmp_path / "own.gguf"
    for seed in (1, 2):
        os.utime(write_tiny_model(path, seed=seed), (seed, seed))
        engine = load(path=path)
        run(engine, "hi")
        engine.close()
        assert computed_prefix(engine)


def test_without_a_writable_folder_the_prefix_is_kept_in_memory(load, tmp_path):
    (tmp_path / "snapshots").write_text("a file in the way")
    engine = load()
    logits_after(engine, "hi")
    logits_after(engine, "something else")
    assert not computed_prefix(engine)


@both_families
def test_preparing_reports_progress_and_survives_a_stop(load, name):
    engine, stop = load(name), Event()
    steps = engine.prepare(PREFIX, stop)
    total = next(steps).total
    assert 0 < next(steps).done < total
    stop.set()
    with pytest.raises(StoppedError):
        next(steps)
    assert list(engine.prepare(PREFIX, Event()))[-1] == Preparing(total, total)
    assert list(engine.prepare(PREFIX, Event())) == []
    fresh = load(name, snapshots="other")
    np.testing.assert_array_equal(logits_after(engine, "hi"), logits_after(fresh, "hi"))


class SetOnceAsked(Event):
    """Becomes set just after the check that precedes a batch."""

    def is_set(self):
        was_set = super().is_set()
        self.set()
        return was_set


@both_families
def test_stop_interrupts_a_batch_and_leaves_no_trace(load, name):
    engine = load(name)
    expected = logits_after(engine, "hi")
    with pytest.raises(StoppedError):
        engine.context.feed(range(20, 120), SetOnceAsked())
    assert_close(logits_after(engine, "hi"), expected)


def test_the_store_drops_what_was_used_longest_ago(tmp_path):
    store, data = Store(tmp_path, "model", most_bytes=2500), np.ones(1000, np.uint8)
    for key in "ab":
        store.save(key, data)
    for path in tmp_path.iterdir():
        os.utime(path, (1, 1))
    store.load("a")
    store.save("c", data)
    assert [store.load(key) is not None for key in "abc"] == [True, False, True]
    assert not store.save("huge", np.ones(3000, np.uint8))

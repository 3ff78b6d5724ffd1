"""Whatever came before, each choice is made from the logits that a fresh read would give."""

import random
from contextlib import closing, suppress
from dataclasses import replace
from threading import Event

import numpy as np
import pytest

from deskhand_models.errors import ContextFullError, StoppedError
from deskhand_models.local import context as contexts
from deskhand_models.local.store import Store
from deskhand_models.messages import Constraint, Message, Prefix, Reply
from tests.models.samples import FAMILIES, ONE_CALL, PREFIX, TOOLS, request

PREFIXES = [replace(PREFIX, tools=TOOLS[:1]), Prefix("Be brief.", TOOLS[1:2])]
WORDS = ["wake", "me", "at", "7:45", "café", "the", "alarm", "</parameter>", "<think>", "\n", "😀"]


class Fuse:
    """A stop that is set once it has been looked at so often, also from inside a batch."""

    def __init__(self, looks):
        self.looks = looks

    def is_set(self):
        self.looks -= 1
        return self.looks < 0

    _flag = property(is_set)


class Use:
    def __init__(self, engine, seed):
        self.engine, self.dice, self.compared = engine, random.Random(seed), 0
        self.conversations = [[], []]
        self.prefix = PREFIXES[0]
        self._fresh = contexts.Context(engine.weights, engine.context.size, 1)
        self._decoding, engine._decoding = engine._decoding, self._watched

    def close(self):
        self._fresh.close()

    def words(self, most):
        return " ".join(self.dice.choices(WORDS, k=self.dice.randint(1, most)))

    def act(self):
        dice = self.dice
        if dice.random() < 0.1:
            self.prefix = dice.choice(PREFIXES)
        messages = self.conversations[dice.random() < 0.2]
        stop = Fuse(dice.randrange(dice.choice([5, 200]))) if dice.random() < 0.3 else Event()
        try:
            with suppress(StoppedError):
                dice.choice([self.ask] * 4 + [self.type, self.aside, self.prepare])(messages, stop)
        except ContextFullError:
            del messages[:]

    def prepare(self, messages, stop):
        list(self.engine.prepare(self.prefix, stop))

    def type(self, messages, stop):
        self.engine.read_ahead(request(*messages, self.words(9), prefix=self.prefix), stop)

    def aside(self, messages, stop):
        asked = request(self.words(9), prefix=self.dice.choice(PREFIXES))
        list(self.engine.generate(replace(asked, aside=True), stop))

    def ask(self, messages, stop):
        dice = self.dice
        if messages and messages[-1].calls:
            messages.append(Message("tool", self.words(30)))
        else:
            text = self.words(9)
            if dice.random() < 0.5:
                self.engine.read_ahead(request(*messages, text, prefix=self.prefix), stop)
            messages.append(Message("user", text))
        constraint, thinks = dice.choice([ONE_CALL, Constraint(), None]), dice.random() < 0.5
        asked = request(*messages, prefix=self.prefix, constraint=constraint, thinking=thinks)
        if dice.random() < 0.4:
            unsent = replace(asked, messages=(*asked.messages[:-1], Message("user", self.words(9))))
            self.engine.think_ahead(dice.choice([asked, asked, unsent]), Fuse(dice.randrange(40)))
        for output in self.engine.generate(asked, stop):
            if isinstance(output, Reply):
                messages.append(output.message)

    def _watched(self, asked, prompt, parser, stop):
        engine, decoding = self.engine, self._decoding(asked, prompt, parser, stop)
        text, prompt = prompt.text, prompt.tokens
        assert b"".join(map(engine.weights.piece, prompt)) == text.encode(errors="replace")
        self._fresh.rewind(0)

        def compare(logits, written):
            self._fresh.feed([*prompt, *decoding.tokens][len(self._fresh.tokens) :], Event())
            expected = decoding._sampler.penalised(self._fresh.logits())
            # The model that rewinds is quantised, so the size of a batch shows in its rounding.
            rounding = 0.1 if engine.context.rewinds else 0.03
            np.testing.assert_allclose(logits, expected, atol=rounding)
            self.compared += 1
            if (guessed := decoding._feeder._guessed) and self.dice.random() < 0.7:
                logits[guessed[0]] += 100

        guesses = decoding._guess, lambda *_: engine.weights.tokenize(self.words(3))
        decoding.steer, decoding._guess = compare, self.dice.choice(guesses)
        return decoding


@pytest.mark.parametrize("name", FAMILIES)
@pytest.mark.parametrize("seed", range(3))
def test_no_order_of_use_changes_the_logits_or_stores_a_conversation(load, monkeypatch, name, seed):
    monkeypatch.setattr(contexts, "GROWTH", 256)
    engine = load(name, context_size=1280, answer_budget=70)
    stored, save = [], Store.save

    def recording(store, key, state):
        if key.startswith("("):
            stored.append(list(engine.context.tokens))
        return save(store, key, state)

    monkeypatch.setattr(Store, "save", recording)
    with closing(Use(engine, seed)) as use:
        for _ in range(50):
            use.act()
    assert use.compared > 50
    prefixes = [list(engine._prompts.prefix(it)) for it in PREFIXES]
    assert stored
    assert all(tokens in prefixes for tokens in stored)

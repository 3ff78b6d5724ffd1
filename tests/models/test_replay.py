"""The replies that the benchmark makes a model write."""

from contextlib import closing

import pytest

from deskhand_models.bench.replay import ReplayEngine
from deskhand_models.catalog import CATALOG
from deskhand_models.messages import Message, Prefix, Request


@pytest.mark.parametrize("name", ["botpsy-q8", "smollm3-3b"])
def test_a_reply_is_its_reasoning_and_its_answer_whatever_a_history_keeps(
    name, tiny_qwen, converted, tmp_path
):
    path = tiny_qwen if name == "botpsy-q8" else converted.path(CATALOG[name])
    request = Request(Prefix("Be brief.", ()), (Message("user", "Tea?"),), thinking=True)
    with closing(ReplayEngine(CATALOG[name], path, tmp_path, threads=1, gpu=False)) as engine:
        step = engine.step(request, Message("assistant", "Yes.", reasoning="They want tea."))
        written = b"".join(map(engine.weights.piece, step.reply))
    assert written.startswith(b"They want tea.\n</think>\n\nYes.")

"""Typing, asking, Stop and unloading in any order, with the real engine behind two boxes."""

import logging
import random

import pytest
from PySide6.QtCore import QCoreApplication

from deskhand.agent import events as e
from deskhand.ui.quick_box import QuickBox
from tests.app.ui.threads.test_readiness import models, read_so_far  # noqa: F401 (a fixture)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.usefixtures("models")
def test_the_model_still_answers_leaves_and_comes_back(user, shell, seed, caplog):
    dice, boxes, failures = random.Random(seed), [QuickBox(shell), QuickBox(shell)], []
    for box in boxes:
        box.chat.happened.connect(lambda it: isinstance(it, e.Failed) and failures.append(it))
    moves = [
        lambda box: box.edit.insertPlainText("start a timer "),
        lambda box: box.chat.ask("start a timer for the eggs"),
        lambda box: box.chat.stop(),
        lambda box: box.chat.switch_to(),
        lambda box: shell.readiness.idle.timeout.emit(),
        lambda box: shell.update_settings(use_gpu=not shell.settings.use_gpu),
        lambda box: shell.models.warm_up(),
        lambda box: QCoreApplication.processEvents(),
        lambda box: user.settle(),
    ]
    for _ in range(40):
        dice.choice(moves)(dice.choice(boxes))
    user.settle()
    assert (failures, shell.models.problem) == ([], "")
    assert not any(box.chat.busy for box in boxes)
    assert not [record for record in caplog.records if record.levelno >= logging.ERROR]
    assert shell.readiness.idle.isActive()
    shell.readiness.idle.timeout.emit()
    user.settle()
    assert not shell.services.models.holds_any()
    boxes[0].edit.set_text("one more thing")
    user.settle()
    assert "user\none more thing" in read_so_far(shell.services.models)

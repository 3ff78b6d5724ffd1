"""The Assistant page, with a scripted model."""

import pytest
from PySide6.QtCore import Qt


@pytest.fixture
def page(user, engine):
    return user.visit("assistant")


@pytest.fixture
def ask(user, page, qtbot):
    def ask(text, settle=True):
        qtbot.keyClick(user.fill("Request", text, page), Qt.Key.Key_Return)
        if settle:
            user.settle()

    return ask

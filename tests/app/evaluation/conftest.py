import pytest

from deskhand.evaluation import loading
from deskhand.evaluation.sandbox import Sandboxes


@pytest.fixture(scope="package")
def sandboxes():
    sandboxes = Sandboxes()
    yield sandboxes
    sandboxes.close()


@pytest.fixture(scope="package")
def shipped():
    return {scenario.title: scenario for scenario in loading.load()}

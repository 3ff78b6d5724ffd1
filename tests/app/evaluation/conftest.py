import pytest

from deskhand.evaluation import loading
from deskhand.evaluation.stage import Stages


@pytest.fixture(scope="package")
def stages():
    stages = Stages()
    yield stages
    stages.close()


@pytest.fixture(scope="package")
def shipped():
    return {scenario.title: scenario for scenario in loading.load()}

import pytest

from deskhand.evaluation import loading


@pytest.fixture(scope="package")
def shipped():
    return {scenario.title: scenario for scenario in loading.load()}

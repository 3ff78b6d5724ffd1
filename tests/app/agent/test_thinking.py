import json

import pytest

from deskhand.bootstrap import Services
from deskhand_models.catalog import CATALOG
from deskhand_models.errors import ModelError


def thinkers(services):
    names = ("botpsy-q8", "smollm3-3b", "smollm2-1.7b")
    return [name for name in names if services.models.thinks(CATALOG[name])]


def test_the_variable_outranks_the_setting_and_that_the_profile(monkeypatch):
    services = Services()
    assert thinkers(services) == ["botpsy-q8"]
    services.settings.update(thinking="careful")
    assert thinkers(services) == ["botpsy-q8", "smollm3-3b"]
    monkeypatch.setenv("DESKHAND_THINKING", "Quick")
    assert thinkers(services) == []
    monkeypatch.setenv("DESKHAND_THINKING", "hard")
    with pytest.raises(ModelError, match="not quick or careful"):
        thinkers(services)


@pytest.mark.parametrize(("stored", "thinking"), [("careful", ["botpsy-q8"]), ("quick", [])])
def test_a_default_that_format_1_wrote_out_is_no_choice(stored, thinking):
    services = Services()
    services.paths.home.mkdir(exist_ok=True)
    services.paths.settings.write_text(json.dumps({"thinking": stored, "use_gpu": True}))
    assert thinkers(services) == thinking
    services.settings.update(theme="dark")
    assert thinkers(services) == thinking

"""Which model the command line fetches, keeps and suggests, against a hub on loopback."""

import io
import shutil

import pytest

from deskhand.cli.main import run
from deskhand.doctor.finding import Installation, State
from deskhand.doctor.model import check_model
from deskhand.paths import Paths
from deskhand_models.catalog import CATALOG, DEFAULT
from tests.support.hub import install, set_memory
from tests.support.tiny_model import write_tiny_model


@pytest.fixture(autouse=True)
def computer(monkeypatch):
    """It has 8 GB, and no terminal."""
    monkeypatch.setattr("sys.stdin", io.StringIO())
    set_memory(monkeypatch, 7.5)


@pytest.fixture
def models(services, hub):
    hub.serve_smollm3()
    for name in ("smollm2-1.7b", "smollm2-360m"):
        hub.serve_smollm(name)
    return services.models


@pytest.mark.parametrize(
    ("memory", "name"),
    [(7.5, "smollm3-3b"), (4.3, "smollm2-1.7b"), (2, "smollm2-360m"), (1, "smollm2-360m")],
)
def test_the_best_model_that_fits_stands_in(models, monkeypatch, capsys, memory, name):
    set_memory(monkeypatch, memory)
    assert run(["chat"]) == 0
    assert ("6.3 GB" in capsys.readouterr().err) == (name == "smollm3-3b")
    assert models.library.installed() == [CATALOG[name]]
    assert (models.chosen(), models.has_embedder(), models.better()) == ("", True, None)


def test_a_refused_fallback_gives_way_to_the_next(models, hub):
    del hub.repositories[CATALOG["smollm3-3b"].source.repo]
    assert run(["chat"]) == 0
    assert models.current().name == "smollm2-1.7b"


def test_a_hub_that_refuses_everything_is_an_error(models, hub, capsys):
    hub.refusal = 403
    assert run(["chat"]) == 1
    assert "refused SmolLM2-360M" in capsys.readouterr().err


def test_smollm2_stays_in_use_and_the_better_model_is_only_suggested(models, hub, capsys):
    install(models.library, "smollm2-1.7b")
    hub.requests.clear()
    assert run(["chat", "--json"]) == run(["model", "list"]) == 0
    listed, finding = capsys.readouterr(), check_model(Installation(Paths.from_environment()))
    assert "* smollm2-1.7b" in listed.out
    assert finding.state == State.OK
    for text in (listed.err, finding.detail):
        assert "'deskhand model use smollm3-3b' (2.0 GB, or 6.3 GB if" in text
    assert hub.requests == []


def test_nothing_is_suggested_while_a_server_answers(models, services):
    install(models.library, "smollm2-360m")
    models.choose("smollm2-360m")
    assert models.better().name == "smollm3-3b"
    services.settings.update(server="http://127.0.0.1:1/v1")
    assert models.better() is None


def test_with_no_choice_botpsy_comes_first_and_then_the_best_installed(models, hub):
    hub.serve_botpsy(b"weights")
    for name in ("smollm2-360m", "smollm2-1.7b", "smollm3-3b", DEFAULT):
        install(models.library, name)
        assert models.current().name == name


def test_only_get_fetches_the_embedder_for_a_model_that_is_here(models, hub, tmp_path, capsys):
    own = write_tiny_model(tmp_path / "mine.gguf")
    place = models.library.path(CATALOG[DEFAULT])
    place.parent.mkdir(parents=True)
    shutil.copy(own, place)
    for command in (["chat"], ["model", "get", str(own)], ["model", "use"], ["model", "list"]):
        assert run(command) == 0
    assert (hub.requests, models.has_embedder()) == ([], False)
    assert "'deskhand model get botpsy-q8' (134 MB)" in capsys.readouterr().err
    assert run(["model", "get", DEFAULT]) == 0
    assert "Downloading E5-small-v2 (134 MB)" in capsys.readouterr().err
    assert models.has_embedder()


def test_a_refused_embedder_does_not_bring_the_fallback(hub, tmp_path, capsys):
    hub.serve_botpsy(write_tiny_model(tmp_path / "tiny.gguf").read_bytes())
    assert run(["chat"]) == 0
    notices = capsys.readouterr().err
    assert "works without this helper model" in notices
    assert "Model: BotPsy" in notices
    assert "SmolLM" not in notices

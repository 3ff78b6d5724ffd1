from dataclasses import replace
from threading import Event

import pytest

from deskhand_models.catalog import CATALOG, Sampling
from deskhand_models.library import Library
from deskhand_models.local.engine import LocalEngine
from tests.support.hub import LoopbackHub
from tests.support.tiny_model import tiny_smollm3_files, write_tiny_model


@pytest.fixture(scope="session")
def tiny_qwen(tmp_path_factory):
    return write_tiny_model(tmp_path_factory.mktemp("qwen") / "tiny.gguf")


@pytest.fixture(scope="session")
def converted(tmp_path_factory):
    """A library that holds tiny stand-ins for SmolLM2-360M, SmolLM3 and the embedder."""
    library = Library(tmp_path_factory.mktemp("converted"))
    with LoopbackHub() as hub, pytest.MonkeyPatch.context() as patch:
        patch.setenv("HF_ENDPOINT", hub.url)
        hub.serve_smollm("smollm2-360m")
        hub.serve(CATALOG["smollm3-3b"].source.repo, tiny_smollm3_files())
        for name in ("smollm2-360m", "smollm3-3b"):
            library.fetch(CATALOG[name], lambda progress: None, Event())
    return library


@pytest.fixture
def hub(monkeypatch):
    with LoopbackHub() as hub:
        monkeypatch.setenv("HF_ENDPOINT", hub.url)
        monkeypatch.setattr("deskhand_models.fetching.download.PAUSES", (0, 0, 0))
        yield hub


@pytest.fixture
def load(tiny_qwen, converted, tmp_path):
    """Open a tiny model under a catalog entry's settings. `engine.fed` lists its batches."""
    engines = []

    def load(name="botpsy-q8", path=None, snapshots="snapshots", **settings):
        if name == "smollm3-3b":  # Greedy, so that two runs can be compared.
            settings.setdefault("sampling", Sampling())
        model = replace(CATALOG[name], **{"thinking_budget": 12} | settings)
        path = path or (tiny_qwen if name == "botpsy-q8" else converted.path(model))
        engine = LocalEngine(model, path, tmp_path / snapshots, threads=1, seed=len(engines))
        engine.fed, feed = [], engine.context.feed

        def recording(tokens, stop, outputs=1):
            engine.fed.append(b"".join(map(engine.weights.piece, tokens)).decode(errors="replace"))
            feed(tokens, stop, outputs)

        engine.context.feed = recording
        engine._times.note = lambda *_: None  # Else the clock would decide what is drafted.
        engines.append(engine)
        return engine

    yield load
    for engine in engines:
        engine.close()

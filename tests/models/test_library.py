import errno
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from threading import Event
from types import SimpleNamespace

import gguf
import numpy as np
import pytest

from deskhand_models.catalog import CATALOG, DEFAULT, EMBEDDER, Profile
from deskhand_models.errors import HubRefusedError, HubUnreachableError, ModelError, StoppedError
from deskhand_models.fetching.quantise import kind_for, quantise
from deskhand_models.fetching.safetensors import read_tensors
from deskhand_models.library import Library
from deskhand_models.local.engine import open_engine
from tests.models.samples import run
from tests.support.hub import LoopbackHub
from tests.support.tiny_model import HEAD, tiny_smollm3_files, tiny_smollm_files, write_tiny_model

BOTPSY, SMOLLM = CATALOG[DEFAULT], CATALOG["smollm2-1.7b"]


@pytest.fixture
def library(tmp_path):
    return Library(tmp_path / "cache")


@pytest.fixture
def weights(hub, tiny_qwen):
    hub.serve_botpsy(tiny_qwen.read_bytes())
    return tiny_qwen.read_bytes()


def fetch(library, model=BOTPSY, stop_at=lambda progress: False):
    seen, stop = [], Event()

    def on_progress(progress):
        seen.append(progress)
        if stop_at(progress):
            stop.set()

    library.fetch(model, on_progress, stop)
    return seen


def files_in(library):
    found = library.path(BOTPSY).parent.rglob("*")
    return sorted(path.name for path in found if path.is_file() and path.suffix != ".lock")


def test_the_default_model_from_a_broken_download_to_a_thoughtful_call(library, hub, weights, load):
    hub.drop_halfway = True
    with pytest.raises(HubUnreachableError, match="broke off"):
        fetch(library)
    assert not library.has(BOTPSY)

    hub.drop_halfway = False
    seen = fetch(library)
    assert hub.starts[-1] > len(weights) // 3
    assert (seen[-1].stage, seen[-1].done) == ("checking", len(weights))
    assert library.path(BOTPSY).read_bytes() == weights
    assert files_in(library) == ["botpsy-q8.gguf"]

    hub.serve_embedder()
    assert {it.title for it in fetch(library)} == {EMBEDDER.title}
    hub.requests.clear()
    assert fetch(library) == []
    assert library.installed() == [BOTPSY]
    engine = load(path=library.path(BOTPSY))
    message = run(engine, "wake me at six", thinking=True)[-1].message
    assert "<|im_start|>assistant\n<think>\n" in "".join(engine.fed)
    assert message.reasoning
    assert len(message.calls) == 1
    assert hub.requests == []


@pytest.mark.parametrize("ranges", [True, False])
def test_a_cancelled_download_goes_on_later(library, hub, weights, ranges):
    hub.ranges = ranges
    with pytest.raises(StoppedError):
        fetch(library, stop_at=lambda progress: progress.done > 0)
    assert fetch(library)[0].done > 0
    assert library.path(BOTPSY).read_bytes() == weights


def test_cancel_does_not_wait_for_a_silent_hub(library, hub, weights):
    hub.stall, stop = Event(), Event()
    hub.stall.wait = lambda wait=hub.stall.wait: stop.set() or wait()
    with pytest.raises(StoppedError):
        library.fetch(BOTPSY, lambda progress: None, stop)


def test_a_file_that_changed_on_the_hub_starts_again(library, hub, weights):
    with pytest.raises(StoppedError):
        fetch(library, stop_at=lambda progress: progress.done > 0)
    hub.serve_botpsy(weights[::-1])
    fetch(library)
    assert library.path(BOTPSY).read_bytes() == weights[::-1]


def test_a_wrong_checksum_leaves_nothing(library, hub, weights):
    hub.corrupt = True
    with pytest.raises(ModelError, match="checksum"):
        fetch(library)
    assert files_in(library) == []


@pytest.mark.parametrize("name", ["botpsy-q8", "botpsy-q4"])
@pytest.mark.parametrize(("status", "error"), [(403, HubRefusedError), (503, HubUnreachableError)])
def test_a_refusal_differs_from_a_fault(library, hub, name, status, error):
    hub.refusal = status
    with pytest.raises(error, match=f"BotPsy.*HTTP {status}"):
        fetch(library, CATALOG[name])


def test_a_hub_that_is_down_is_unreachable(library, monkeypatch):
    with LoopbackHub() as gone:
        monkeypatch.setenv("HF_ENDPOINT", gone.url)
    with pytest.raises(HubUnreachableError, match=r"Cannot reach 127\.0\.0\.1"):
        fetch(library)


def test_each_variant_is_fetched_by_its_published_name(library, hub):
    files = {"botpsy-q4": "botpsy-0.8b-q4_k_m-imat.gguf", "botpsy-bf16": "botpsy-0.8b-bf16.gguf"}
    hub.serve(BOTPSY.repo, {file: file.encode() for file in files.values()})
    for name, file in files.items():
        fetch(library, CATALOG[name])
        assert library.path(CATALOG[name]).read_text() == file


def test_a_stale_token_does_not_stop_a_public_download(library, weights, monkeypatch):
    monkeypatch.setenv("HF_TOKEN", "hf_revoked")
    fetch(library)
    assert library.path(BOTPSY).read_bytes() == weights


def test_a_busy_hub_is_left_alone_for_as_long_as_it_asks(library, hub, weights):
    past = "Wed, 21 Oct 2020 07:28:00 GMT"
    hub.busy = [(429, {"Retry-After": 42}), (503, {"Retry-After": past}), (408, {})]
    stop, waits = Event(), []
    stop.wait = waits.append
    library.fetch(BOTPSY, lambda progress: None, stop)
    assert waits == [42, 0, 0]
    assert library.path(BOTPSY).read_bytes() == weights


def test_a_long_pause_is_told_and_any_pause_can_be_cancelled(library, hub, weights):
    hub.busy = [(429, {"Retry-After": 3600}), (429, {"Retry-After": 200})]
    with pytest.raises(HubUnreachableError, match="Try again in 60 min"):
        fetch(library)
    with pytest.raises(StoppedError):
        fetch(library, stop_at=lambda progress: progress.stage == "pausing")


def test_smollm3_comes_ready_made_or_else_is_converted(library, hub):
    model = CATALOG["smollm3-3b"]
    hub.serve(model.source.repo, tiny_smollm3_files())
    with pytest.raises(StoppedError):
        fetch(library, model, stop_at=lambda progress: progress.stage == "converting")
    downloads = len(hub.starts)
    fetch(library, model)
    assert len(hub.starts) == downloads
    assert library.resolve(str(library.path(model))).dialect == "smollm3"

    library.remove(model)
    hub.serve(model.repo, {model.file: b"ready"})
    assert "converting" not in {it.stage for it in fetch(library, model)}
    assert library.path(model).read_bytes() == b"ready"


@pytest.mark.parametrize(
    ("name", "kind"),
    [("token_embd", "Q6_K"), ("blk.0.ffn_down", "Q6_K"), ("blk.4.ffn_down", "Q4_K")],
)
def test_four_bit_weights_stay_near_the_original(name, kind):
    rows = np.random.default_rng(1).normal(size=(3, 512)).astype(np.float32)
    chosen = kind_for(f"{name}.weight", rows.shape, "Q4_K_M", layers=36)
    assert chosen.name == kind
    np.testing.assert_allclose(gguf.dequantize(quantise(rows, chosen), chosen), rows, atol=0.25)


def test_too_little_space_is_found_before_downloading(library, hub, weights, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda path: SimpleNamespace(free=5_000_000))
    with pytest.raises(ModelError, match=r"Not enough disk space.*5 MB is free"):
        fetch(library)
    assert hub.starts == []


def test_a_disk_that_fills_during_conversion_loses_no_download(library, hub, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    hub.serve_smollm()
    with monkeypatch.context() as patch:
        patch.setattr(gguf.GGUFWriter, "write_tensor_data", full)
        with pytest.raises(ModelError, match="No space left"):
            fetch(library, SMOLLM)
    assert not library.has(SMOLLM)
    fetch(library, SMOLLM)
    assert hub.starts == [0, 0]  # The model once, and the embedder.


def test_two_fetches_share_one_download(library, hub, weights, tmp_path):
    hub.stall = Event()

    def release(progress):
        if progress.stage == "waiting":
            hub.stall.set()

    with ThreadPoolExecutor(2) as pool:
        libraries = [Library(tmp_path / "cache") for _ in range(2)]
        list(pool.map(lambda it: it.fetch(BOTPSY, release, Event()), libraries))
    assert library.path(BOTPSY).read_bytes() == weights
    assert hub.starts == [0]


def test_smollm_is_converted_and_brings_the_embedder(library, hub, tmp_path):
    hub.serve_smollm()
    assert {it.stage for it in fetch(library, SMOLLM)} == {"downloading", "checking", "converting"}
    assert files_in(library) == ["e5-small-v2.gguf", "smollm2-1.7b.gguf"]

    source = tmp_path / "source"
    source.write_bytes(tiny_smollm_files()["model.safetensors"])
    before = next(it for it in read_tensors(source) if "q_proj" in it.name).rows(0, HEAD)
    stored = next(it for it in gguf.GGUFReader(library.path(SMOLLM)).tensors if "_q." in it.name)
    after = gguf.dequantize(stored.data, gguf.GGMLQuantizationType.Q8_0)
    np.testing.assert_allclose(after[1:HEAD:2], before[HEAD // 2 :], atol=0.005)


def test_sources_of_an_unknown_form_are_one_error(library, hub):
    hub.serve(SMOLLM.source.repo, tiny_smollm_files() | {"config.json": b"[]"})
    with pytest.raises(ModelError, match="Cannot convert"):
        fetch(library, SMOLLM)


@pytest.mark.parametrize("cause", ["refused E5", "checksum"])
def test_a_model_works_though_its_embedder_did_not_come(library, hub, weights, cause):
    def spoil(progress):
        hub.corrupt = progress.title == EMBEDDER.title

    if cause == "checksum":
        hub.serve_embedder()
    assert cause in library.fetch(BOTPSY, spoil, Event())
    assert library.installed() == [BOTPSY]
    assert library.missing(BOTPSY) == [EMBEDDER]
    assert not library.has_embedder(BOTPSY)


def test_the_embedder_goes_with_the_last_model(library, hub, weights):
    models = [SMOLLM, BOTPSY]
    hub.serve_smollm()
    for model in models:
        fetch(library, model)
    library.remove(models[0])
    assert library.installed() == models[1:]
    assert library.has_embedder(BOTPSY)
    library.remove(models[1])
    assert not library.has(EMBEDDER)


def test_a_file_of_ones_own_is_recognised_and_never_deleted(library, tiny_qwen, converted):
    model = library.resolve(str(tiny_qwen))
    assert (model.dialect, model.thinking, model.profile) == ("qwen3.5", True, Profile())
    assert library.resolve(model.name) == model
    assert library.path(model) == tiny_qwen
    with pytest.raises(ModelError, match="your own file"):
        library.remove(model)
    assert library.resolve(str(converted.path(CATALOG["smollm2-360m"]))).dialect == "smollm2"


def test_names_and_files_that_are_no_model_are_explained(library, tmp_path):
    write_tiny_model(tmp_path / "other.gguf", template="[INST] {{ messages }}")
    (tmp_path / "page.gguf").write_text("<html>Sign in</html>")
    for name, cause in {
        "botpsy": "one of botpsy-q8, ",
        tmp_path: "not a file",
        tmp_path / "page.gguf": "not a GGUF",
        tmp_path / "other.gguf": "cannot read the tool calls",
    }.items():
        with pytest.raises(ModelError, match=cause):
            library.resolve(str(name))


@pytest.mark.parametrize("length", [0, 3, 4, 30, 900, 7000, 9000, 200_000, -100])
def test_a_truncated_model_is_one_error(library, tiny_qwen, tmp_path, length, capfd):
    path = tmp_path / "cut.gguf"
    path.write_bytes(tiny_qwen.read_bytes()[:length])
    for model in (lambda: library.resolve(str(path)), lambda: BOTPSY):
        with pytest.raises(ModelError, match=r"cut\.gguf is (incomplete|not a GGUF)"):
            open_engine(model(), path, tmp_path / "snapshots")
    assert capfd.readouterr() == ("", "")


def test_the_library_imports_nothing_heavy():
    code = "import sys, deskhand_models.library; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"numpy", "llama_cpp", "huggingface_hub", "gguf", "jinja2"} & set(loaded)


def test_a_proxy_carries_the_download(hub, weights, tmp_path):
    """The hub also serves as the proxy, and the endpoint is a port where nothing listens."""
    with LoopbackHub() as gone:
        settings = {"HF_ENDPOINT": gone.url, "http_proxy": hub.url, "no_proxy": ""}
    code = (
        "import pathlib, threading, deskhand_models.library as it;"
        "library = it.Library(pathlib.Path());"
        "library.fetch(library.resolve('botpsy-q8'), id, threading.Event())"
    )
    subprocess.run(
        [sys.executable, "-c", code], env=os.environ | settings, cwd=tmp_path, check=True
    )
    assert Library(tmp_path).path(BOTPSY).read_bytes() == weights


def test_weights_that_are_not_numbers_are_one_error(tiny_qwen, tmp_path, load):
    path = tmp_path / "rotten.gguf"
    path.write_bytes(tiny_qwen.read_bytes()[:20_000].ljust(tiny_qwen.stat().st_size, b"\xff"))
    with pytest.raises(ModelError, match=r"rotten\.gguf is damaged"):
        run(load(path=path), "hello")

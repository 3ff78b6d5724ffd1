"""Whether a model is there and runs, and what llama.cpp makes of this processor."""

import math
import platform
import shlex
from contextlib import closing
from importlib import import_module
from pathlib import Path
from threading import Event

from deskhand.doctor.finding import Finding, Installation, State
from deskhand.inference.hints import download_hint
from deskhand.inference.models import Models
from deskhand.settings import Settings, SettingsFile
from deskhand_models.catalog import Model, download_size, format_size
from deskhand_models.crashes import CrashGuard
from deskhand_models.errors import ModelError

CHOOSE = "Choose another with 'deskhand model use NAME', or in Settings."
X86 = ("x86_64", "amd64")


class _SettingsOrDefaults(SettingsFile):
    def __init__(self, installation: Installation) -> None:
        super().__init__(installation.paths.settings)
        self._installation = installation

    def load(self) -> Settings:
        return self._installation.settings()


def check_model(installation: Installation) -> Finding:
    models = _models(installation)
    try:
        server = models.remote.server()
    except ModelError as error:
        remedy = "Correct --server or DESKHAND_SERVER, or run 'deskhand server connect URL' again."
        return Finding(State.FAULT, str(error), remedy)
    local = _local_model(models, installation.paths.snapshots, installation.settings().use_gpu)
    if local.state == State.OK and (hint := download_hint(models)):
        return Finding(State.OK, f"{local.detail} {hint}")
    if not server:
        return local
    detail = (
        f"Requests go to {server.title}; 'deskhand server status' tries it."
        f" As a fallback: {local.detail}"
    )
    if local.state == State.FAULT:
        return Finding(State.WARNING, detail, local.remedy)
    return Finding(State.OK, detail)


def check_cpu(installation: Installation) -> Finding:
    try:
        from deskhand_models.local import backends
    except ModelError as error:
        state = State.WARNING if _models(installation).remote.is_set() else State.FAULT
        return Finding(state, str(error), "Install Deskhand again, or use a model server.")
    features, machine = backends.cpu_features(), platform.machine()
    used = ", ".join(features) or "no special instructions"
    detail = f"{machine}; llama-cpp-python {backends.llama_cpp.__version__} uses {used}."
    if gpus := backends.gpus():
        return Finding(State.OK, f"{detail} Graphics: {', '.join(gpus)}.")
    if machine.lower() in X86 and "AVX2" not in features:
        remedy = "Use a small model such as botpsy-q4, or a model server on a newer computer."
        return Finding(State.WARNING, f"{detail} Without AVX2, answers are slow.", remedy)
    return Finding(State.OK, detail)


def _models(installation: Installation) -> Models:
    return Models(
        installation.paths,
        _SettingsOrDefaults(installation),
        installation.model,
        installation.server,
    )


def _local_model(models: Models, snapshots: Path, use_gpu: bool) -> Finding:
    try:
        model = models.current()
    except ModelError as error:
        return Finding(State.FAULT, str(error), CHOOSE)
    name, path = shlex.quote(model.name), models.library.path(model)
    if not models.library.has(model):
        return Finding(
            State.WARNING,
            f"{model.title} is not on this computer.",
            f"Run 'deskhand model get {name}' ({download_size(model)}), or get it in Settings.",
        )
    if CrashGuard(snapshots, path).has_crashed():
        return Finding(
            State.FAULT,
            f"Loading {model.title} ended Deskhand before, so it is no longer loaded.",
            f"Run 'deskhand model use {name}' to give it another try, or choose another model.",
        )
    return _load(model, path, use_gpu and not CrashGuard(snapshots, path, gpu=True).has_crashed())


def _load(model: Model, path: Path, use_gpu: bool) -> Finding:
    try:
        import_module("deskhand_models.local.backends")
    except ModelError:
        return Finding(State.SKIPPED, f"{model.title} is here, but llama.cpp cannot try it.")
    try:
        _read_long_prompt(path, use_gpu)
    except ModelError as error:
        again = f"Run 'deskhand model remove {model.name}', then 'deskhand model get {model.name}'."
        return Finding(State.FAULT, str(error), CHOOSE if model.local_path else again)
    size = format_size(path.stat().st_size)
    return Finding(State.OK, f"{model.title} loads and reads a long prompt ({size}, {path}).")


def _read_long_prompt(path: Path, use_gpu: bool) -> None:
    """Feed the model whole batches, which run code that single tokens never reach."""
    from deskhand_models.local import backends
    from deskhand_models.local.context import BATCH, Context
    from deskhand_models.local.weights import Weights

    with (
        closing(Weights(path, use_gpu and bool(backends.gpus()))) as weights,
        closing(Context(weights, 4 * BATCH, None)) as context,
    ):
        context.feed(weights.tokenize("What is on today? " * BATCH)[: 2 * BATCH + 1], Event())
        if not math.isfinite(context.logits().max()):
            raise ModelError(f"{path.name} is damaged: it computes no numbers.")

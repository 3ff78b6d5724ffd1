"""Loading a model on the GPU or else the CPU, without repeating a load that crashed."""

import logging
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from deskhand_models.crashes import CrashGuard
from deskhand_models.errors import ModelError
from deskhand_models.local import backends

log = logging.getLogger(__name__)

T = TypeVar("T")


def guarded(load: Callable[..., T], path: Path, folder: Path, gpu: bool) -> T:
    """Call `load`, with the keyword `gpu`, under the record of crashes kept in `folder`."""
    on_gpu, on_cpu = CrashGuard(folder, path, gpu=True), CrashGuard(folder, path)
    if gpu and not on_gpu.has_crashed() and backends.gpus():
        try:
            with on_gpu.watching():
                return load(gpu=True)
        except ModelError:
            log.warning("The model did not run on the GPU, so it runs on the CPU")
    if on_cpu.has_crashed():
        raise ModelError(
            f"Deskhand crashed while loading {path.name}, so it was not loaded again. Choose"
            " another model, or choose this one again to retry."
        )
    with on_cpu.watching():
        return load(gpu=False)

"""Starting llama.cpp, and what the build can use on this computer. Importing this starts it."""

import ctypes
import os
import re
import sys
from contextlib import suppress
from pathlib import Path

from deskhand_models.errors import ModelError

# OpenMP's threads spin while they wait for each other. At its default of 300,000 turns, one busy
# program on the same cores slows the model many times over. It is read as llama.cpp loads.
os.environ.setdefault("GOMP_SPINCOUNT", "1000")

try:
    import llama_cpp
    from llama_cpp._ctypes_extensions import load_shared_library
except (OSError, RuntimeError) as error:
    raise ModelError(f"llama.cpp cannot be loaded. {error}") from error

__all__ = ["cpu_features", "ggml_base", "gpus", "llama_cpp", "release_memory"]

_GPU_KINDS = (1, 2)  # ggml's device types for a graphics card and for an integrated one.
_FOLDER = Path(llama_cpp.llama_cpp._base_path)
_ggml = load_shared_library("ggml", _FOLDER)
ggml_base = load_shared_library("ggml-base", _FOLDER)

# Does nothing with llama.cpp's log lines. A function written in Python would swallow Ctrl+C.
_SILENCE = llama_cpp.llama_log_callback("".format)


def cpu_features() -> tuple[str, ...]:
    """What the loaded CPU backend was compiled to use."""
    info = llama_cpp.llama_print_system_info().decode()
    return tuple(re.findall(r"(\w+) = 1\b", info.partition("CPU :")[2]))


def gpus() -> tuple[str, ...]:
    """The graphics devices that this build has found, if it has a GPU backend."""
    _ggml.ggml_backend_dev_get.restype = ctypes.c_void_p
    ggml_base.ggml_backend_dev_description.restype = ctypes.c_char_p
    devices = (
        ctypes.c_void_p(_ggml.ggml_backend_dev_get(ctypes.c_size_t(index)))
        for index in range(_ggml.ggml_backend_dev_count())
    )
    return tuple(
        ggml_base.ggml_backend_dev_description(device).decode(errors="replace")
        for device in devices
        if ggml_base.ggml_backend_dev_type(device) in _GPU_KINDS
    )


def release_memory() -> None:
    """Return what llama.cpp freed to the system. glibc keeps many small blocks unless asked."""
    if sys.platform == "linux":
        with suppress(AttributeError):  # Other C libraries have no such call.
            ctypes.CDLL(None).malloc_trim(0)


def _start() -> None:
    """Load the backends. A bundle has one for each instruction set, and ggml picks the best.

    Left to itself, llama.cpp would look for them in the working folder, which anyone may fill.
    """
    llama_cpp.llama_log_set(_SILENCE, ctypes.c_void_p())
    if not _ggml.ggml_backend_reg_count():
        _ggml.ggml_backend_load_all_from_path(os.fsencode(_FOLDER))
    if not _ggml.ggml_backend_reg_count():
        raise ModelError(
            "This build of llama.cpp has no code for this processor. Install Deskhand again,"
            " or connect a model server."
        )
    llama_cpp.llama_backend_init()


_start()

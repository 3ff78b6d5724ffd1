"""llama.cpp, built so that it picks its instruction set on the user's machine.

A plain `pip install` compiles for the builder's own processor, and pip keeps that wheel in its
cache. So every pip call here goes without the cache, neither reading nor replacing that wheel.
"""

import os
import platform
import shutil
import sys
import tarfile
from pathlib import Path

from bundling.workspace import BUILD, BuildError, cached, pinned, run, say

BINDING = "llama-cpp-python"
MACOS_FLOOR = "14.0"
# With AMX, Deskhand could not repack weights (local/weights.py). The next best variant can.
_AMX_VARIANT = "sapphirerapids"
_PYTHON_ONLY = {"CMAKE_ARGS": "-DLLAMA_BUILD=OFF"}
_PIP_OPTIONS = ("--quiet", "--no-cache-dir", "--no-deps")


def source() -> Path:
    """The binding's unpacked source package, which has llama.cpp under vendor/."""
    version = pinned(BINDING)

    def fetch(folder: Path) -> None:
        say(f"Fetching the source of {BINDING} {version}")
        wanted = ("--no-binary", BINDING, "--dest", str(folder), f"{BINDING}=={version}")
        run(sys.executable, "-m", "pip", "download", *_PIP_OPTIONS, *wanted, env=_PYTHON_ONLY)
        (archive,) = folder.glob("*.tar.gz")
        with tarfile.open(archive) as package:
            package.extractall(folder, filter="data")
        archive.unlink()

    return cached(BUILD / "llama-source", version, fetch) / f"llama_cpp_python-{version}"


def binding_wheel() -> Path:
    """A wheel of the binding's Python code, with no library in it."""

    def make(folder: Path) -> None:
        wanted = ("--wheel-dir", folder, source())
        run(sys.executable, "-m", "pip", "wheel", *_PIP_OPTIONS, *wanted, env=_PYTHON_ONLY)

    return next(cached(BUILD / "llama-binding", pinned(BINDING), make).glob("*.whl"))


def options(system: str = sys.platform) -> dict[str, str]:
    chosen = {
        "CMAKE_BUILD_TYPE": "Release",
        "BUILD_SHARED_LIBS": "ON",
        "GGML_NATIVE": "OFF",
        "GGML_BACKEND_DL": "ON",
        "GGML_CPU_ALL_VARIANTS": "ON",
        # One file a library, which finds the others beside it.
        "CMAKE_PLATFORM_NO_VERSIONED_SONAME": "ON",
        "CMAKE_BUILD_WITH_INSTALL_RPATH": "ON",
        "CMAKE_INSTALL_RPATH": "@loader_path" if system == "darwin" else "$ORIGIN",
    }
    for part in ("COMMON", "TESTS", "TOOLS", "EXAMPLES", "SERVER", "APP"):
        chosen[f"LLAMA_BUILD_{part}"] = "OFF"
    if system == "darwin":
        # macOS has no OpenMP of its own, and Homebrew's must not be picked up.
        chosen |= {"GGML_OPENMP": "OFF", "CMAKE_OSX_DEPLOYMENT_TARGET": MACOS_FLOOR}
    if system == "win32":
        # As the binding's own build does: it calls functions that llama.h does not export.
        chosen["CMAKE_WINDOWS_EXPORT_ALL_SYMBOLS"] = "ON"
    return chosen


def libraries() -> Path:
    """A folder with llama, ggml and one ggml-cpu library for each family of processors."""

    def make(folder: Path) -> None:
        say("Compiling llama.cpp for every family of processors (done once)")
        work = BUILD / "llama-cmake"
        shutil.rmtree(work, ignore_errors=True)
        defines = [f"-D{name}={value}" for name, value in options().items()]
        run("cmake", "-S", source() / "vendor/llama.cpp", "-B", work, *defines)
        jobs = os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL") or str(os.cpu_count() or 1)
        run("cmake", "--build", work, "--config", "Release", "--target", "llama", "-j", jobs)
        for path in (work / "bin").rglob("*"):
            if path.suffix in {".so", ".dylib", ".dll"} and _AMX_VARIANT not in path.name:
                shutil.copy2(path, folder)
        if len(list(folder.glob("*ggml-cpu-*"))) < 2:
            raise BuildError(f"llama.cpp built no processor variants in {work}.")
        shutil.rmtree(work)

    inputs = (pinned(BINDING), options(), _AMX_VARIANT, platform.machine(), platform.libc_ver())
    return cached(BUILD / "llama-libraries", inputs, make)

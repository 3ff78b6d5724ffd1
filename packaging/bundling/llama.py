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

from bundling.workspace import BUILD, PACKAGING, ROOT, SYSTEM, BuildError, cached, pinned, run, say

BINDING = "llama-cpp-python"
MACOS_FLOOR = "14.4"  # Qt's.
# A library is compiled for each, and ggml loads the best that runs. The names are ggml's. Its own
# list has nine more, which are close to one of these, serve bf16 weights, or use AMX, with which
# Deskhand could not repack weights (local/weights.py).
X86_VARIANTS = {
    "sse42": "SSE42",
    "sandybridge": "SSE42 AVX",
    "haswell": "SSE42 AVX F16C FMA AVX2 BMI2",
    "alderlake": "SSE42 AVX F16C FMA AVX2 BMI2 AVX_VNNI",
    "icelake": "SSE42 AVX F16C FMA AVX2 BMI2 AVX512 AVX512_VBMI AVX512_VNNI",
}
_PREFETCH = PACKAGING / "llama-prefetch.cmake"
_MINGW = PACKAGING / "windows/mingw.cmake"
# Without CMake, the wheel is one for every system.
_PYTHON_ONLY = {"SKBUILD_WHEEL_CMAKE": "false"}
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

    inputs = (pinned(BINDING), _PYTHON_ONLY)
    return next(cached(BUILD / "llama-binding", inputs, make).glob("*.whl"))


def options(system: str) -> dict[str, str]:
    chosen = {
        "CMAKE_BUILD_TYPE": "Release",
        "BUILD_SHARED_LIBS": "ON",
        "GGML_NATIVE": "OFF",
        "GGML_BACKEND_DL": "ON",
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
        # MinGW's OpenMP waits in the kernel at each barrier, and a token has hundreds of them.
        chosen["GGML_OPENMP"] = "OFF"
    return chosen


def variants(machine: str) -> dict[str, dict[str, str]]:
    """The options of each compile, by the ending that its ggml-cpu library gets."""
    if machine.lower() not in ("x86_64", "amd64"):
        return {"": {"GGML_CPU_ALL_VARIANTS": "ON"}}
    features = sorted({it for used in X86_VARIANTS.values() for it in used.split()})
    return {
        f"-{name}": {f"GGML_{it}": "ON" if it in used.split() else "OFF" for it in features}
        for name, used in X86_VARIANTS.items()
    }


def libraries(system: str = SYSTEM) -> Path:
    """A folder with llama, ggml and one ggml-cpu library for each family of processors."""
    compiles = variants(platform.machine())

    def make(folder: Path) -> None:
        work = BUILD / "llama-cmake"
        shutil.rmtree(work, ignore_errors=True)
        for ending, features in compiles.items():
            say(f"Compiling llama.cpp{ending} (done once)")
            _compile(work, system, options(system) | features)
            for path in (work / "bin").iterdir():
                if path.suffix in {".so", ".dylib", ".dll"}:
                    name = path.name.replace("ggml-cpu.", f"ggml-cpu{ending}.")
                    shutil.copy2(path, folder / name)
        if len(list(folder.glob("*ggml-cpu-*"))) < 2:
            raise BuildError(f"llama.cpp built no processor variants in {work}.")
        shutil.rmtree(work)

    toolchain = [it.read_bytes() for it in sorted(_MINGW.parent.glob("mingw.*"))]
    platform_ = toolchain if system == "win32" else platform.libc_ver()
    inputs = (pinned(BINDING), options(system), compiles, platform_, _PREFETCH.read_bytes())
    return cached(BUILD / "llama-libraries", inputs, make)


def _compile(work: Path, system: str, chosen: dict[str, str]) -> None:
    """Compile what these options change. ggml uses ccache where that is installed."""
    defines = [f"-D{name}={value}" for name, value in chosen.items()]
    defines.append(f"-DCMAKE_PROJECT_llama.cpp_INCLUDE={_PREFETCH.as_posix()}")
    if system == "win32":
        defines += ["--toolchain", str(_MINGW)]
    # Neither the builder's folder nor Deskhand's commit gets in, so ccache serves any checkout.
    unplaced = f'"-ffile-prefix-map={BUILD.as_posix()}=."'
    env = {"CCACHE_BASEDIR": str(ROOT), "GIT_CEILING_DIRECTORIES": str(BUILD)}
    env |= {"CFLAGS": unplaced, "CXXFLAGS": unplaced}
    folders = ("-S", source() / "vendor/llama.cpp", "-B", work)
    run(
        "cmake",
        "-GNinja",
        "--log-level=WARNING",
        "--no-warn-unused-cli",
        *folders,
        *defines,
        env=env,
    )
    jobs = os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL") or str(os.cpu_count() or 1)
    run("cmake", "--build", work, "--target", "llama", "-j", jobs, env=env)

"""Builds this system's bundles into dist/. Run it with Python 3.11 or later."""

import argparse
import hashlib
import sys
from pathlib import Path

from bundling import environment, linux, llama, macos, windows
from bundling.workspace import BUILD, DIST, FROZEN, PACKAGING, ROOT, SYSTEM, BuildError, run, say

PACKAGERS = {"linux": linux.package, "darwin": macos.package, "win32": windows.package}


def build(source: Path, bundle: bool, package: bool) -> None:
    if SYSTEM not in PACKAGERS:
        raise BuildError(f"There is no bundle for {SYSTEM}.")
    llama.libraries()
    wheel = environment.wheel(source)
    python = environment.prepare(wheel, source)
    if not bundle:
        return
    say("Running PyInstaller")
    folders = ("--distpath", FROZEN, "--workpath", BUILD / "pyinstaller")
    options = ("--noconfirm", "--log-level", "WARN", *folders)
    # -P keeps the checkout's folders off the path: only the wheel may be bundled.
    run(python, "-P", "-m", "PyInstaller", *options, PACKAGING / "deskhand.spec")
    if SYSTEM == "linux":
        linux.tidy()
    if SYSTEM == "win32":
        windows.refuse_system_libraries(FROZEN / "deskhand")
    if package:
        _publish([wheel, *PACKAGERS[SYSTEM](wheel.name.split("-")[1])])


def _publish(results: list[Path]) -> None:
    sums = (f"{hashlib.sha256(path.read_bytes()).hexdigest()}  {path.name}\n" for path in results)
    (DIST / f"SHA256SUMS-{SYSTEM}.txt").write_bytes("".join(sums).encode())
    for path in results:
        say(f"{path.relative_to(ROOT)}: {path.stat().st_size / 1e6:.1f} MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--source", type=Path, default=ROOT, help="the checkout to bundle")
    parser.add_argument("--no-package", action="store_true", help="stop at build/frozen")
    parser.add_argument("--no-bundle", action="store_true", help="stop at build/venv")
    arguments = parser.parse_args()
    try:
        build(arguments.source.resolve(), not arguments.no_bundle, not arguments.no_package)
    except BuildError as error:
        sys.exit(f"build: {error}")


if __name__ == "__main__":
    main()

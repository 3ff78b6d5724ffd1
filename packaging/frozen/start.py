"""What a bundle's executable runs: it readies the process, then becomes `deskhand`."""

import ctypes
import os
import platform
import sys
from collections.abc import MutableMapping
from pathlib import Path

OLD_PROCESSOR = (
    "Deskhand needs a processor with SSE4.2 (Intel from 2009, AMD from 2011), and this one lacks"
    " it. In a virtual machine, choose the processor type 'host'."
)
# In CPUID leaf 1, register ECX: SSE3, SSSE3, SSE4.1, SSE4.2 and POPCNT, as numpy requires.
_BASELINE = 1 << 0 | 1 << 9 | 1 << 19 | 1 << 20 | 1 << 23
_WINDOWS_SSE42 = 38  # Windows answers this from version 2004 on.
_WINDOWS_ERROR_ICON = 0x10


def restore_environment(environ: MutableMapping[str, str], system: str = sys.platform) -> None:
    """Keep the bundle's libraries from the programs that Deskhand starts.

    The loader has read LD_LIBRARY_PATH already, so this process still finds them.
    """
    if system == "linux":
        environ.pop("LD_LIBRARY_PATH", None)
        if original := environ.pop("LD_LIBRARY_PATH_ORIG", ""):
            environ["LD_LIBRARY_PATH"] = original
    # With these, a Deskhand that a child starts would take itself for a part of this one.
    for name in [name for name in environ if name.startswith("_PYI_")]:
        del environ[name]
    environ.pop("QT_PLUGIN_PATH", None)  # Another Qt's plugins would crash ours.


def processor_is_enough() -> bool:
    """Asked before numpy or Qt is loaded: on an older processor they end with no explanation."""
    if sys.platform == "win32":
        return bool(ctypes.windll.kernel32.IsProcessorFeaturePresent(_WINDOWS_SSE42))
    if sys.platform != "linux" or platform.machine() != "x86_64":
        return True
    leaf = ctypes.CDLL(None)["__x86_get_cpuid_feature_leaf"]
    leaf.restype = ctypes.POINTER(ctypes.c_uint * 4)
    return bool(leaf(0).contents[2] & _BASELINE == _BASELINE)


def alert(text: str) -> None:
    """Someone who double-clicked sees no standard error, and Qt is not to be had."""
    if sys.platform == "win32":
        ctypes.windll.user32.MessageBoxW(None, text, "Deskhand", _WINDOWS_ERROR_ICON)
        return
    import shutil
    import subprocess

    for program, *options in (
        ("zenity", "--error", "--text"),
        ("kdialog", "--error"),
        ("notify-send", "Deskhand"),
        ("xmessage", "-center"),
    ):
        if shutil.which(program):
            subprocess.run([program, *options, text], stderr=subprocess.DEVNULL, check=False)
            return


def main() -> None:
    restore_environment(os.environ)
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:  # As in a Windows program without a console.
            setattr(sys, name, Path(os.devnull).open(mode, encoding="utf-8"))  # noqa: SIM115
    if not processor_is_enough():
        print(f"deskhand: {OLD_PROCESSOR}", file=sys.stderr, flush=True)
        if sys.argv[1:2] in ([], ["open"], ["quick"], ["--hidden"]):
            alert(OLD_PROCESSOR)
        sys.exit(1)
    if sys.argv[1:2] == ["--check-bundle"]:
        import bundle_check

        bundle_check.main(Path(sys.argv[2]))
    elif sys.argv[1:2] == ["--user-path"] and sys.platform == "win32":
        import user_path

        user_path.main(sys.argv[2])
    else:
        from deskhand.cli.main import main as deskhand

        deskhand()


if __name__ == "__main__":
    main()

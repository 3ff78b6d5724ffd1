"""`deskhand --user-path add|remove`: how the Windows installer edits the user's PATH."""

import ntpath
import sys


def edited(path: str, folder: str, wanted: bool) -> str:
    """PATH with the folder or without it. Every other entry stays exactly as it is."""
    entries = path.split(";") if path else []
    others = [it for it in entries if _normal(it) != _normal(folder)]
    if not wanted:
        return ";".join(others)
    return ";".join([*entries, folder]) if others == entries else path


def main(action: str) -> None:
    if sys.platform != "win32":
        raise OSError("Only Windows keeps PATH in a registry.")
    import winreg

    wanted = {"add": True, "remove": False}[action]
    with winreg.CreateKey(winreg.HKEY_CURRENT_USER, "Environment") as key:
        try:
            path, kind = winreg.QueryValueEx(key, "Path")
        except FileNotFoundError:
            path, kind = "", winreg.REG_EXPAND_SZ
        winreg.SetValueEx(
            key, "Path", 0, kind, edited(path, ntpath.dirname(sys.executable), wanted)
        )


def _normal(folder: str) -> str:
    return ntpath.normcase(ntpath.normpath(folder))

"""What goes into a bundle, and what stays out."""

import re
from collections.abc import Iterable
from pathlib import Path, PurePosixPath

from bundling.workspace import BuildError

# As PyInstaller lists a file: its place in the bundle, where it comes from, and its kind.
Entry = tuple[str, str, str]

OWN_PACKAGES = ("deskhand", "deskhand_models", "deskhand_resources", "deskhand_tools")
# These import their own parts by name, which PyInstaller cannot follow.
WHOLE_PACKAGES = (
    "caldav calendaring_config dns.rdtypes httpcore2 httpx2 icalendar icalendar_searcher "
    "keyring.backends nio niquests urllib3 urllib3_future"
).split()
WITH_DATA = ("desktop_notifier", "jsonschema_specifications", "tzdata")
LEFT_OUT = (
    # GNU Readline and gdbm are under the GPL.
    "readline _gdbm _dbm "
    # Only qtawesome's font is read, and models are downloaded over plain HTTPS.
    "qtawesome qtpy hf_xet "
    # These are for writing an MCP server, and for windows that pywin32 draws.
    "mcp.cli win32ui "
    "_curses _distutils_hack _tkinter curses distutils lib2to3 llama_cpp.server pip pkg_resources "
    "pydoc_data setuptools test tkinter PyInstaller"
).split()

QT_LIBRARIES = {"Core", "DBus", "Gui", "Network", "Svg", "Widgets", "WaylandClient", "XcbQpa"}
QT_PLUGINS = {
    "iconengines": "qsvgicon",
    "imageformats": "qsvg|qico|qjpeg",
    "platforminputcontexts": "(compose|ibus)platforminputcontextplugin",
    "platforms": "qxcb|qwayland|qwindows|qcocoa|qoffscreen",
    "platformthemes": "qgtk3|qxdgdesktopportal",
    "styles": ".*",
    "wayland-decoration-client": ".*",
    "wayland-shell-integration": "xdg-shell",
}
# The Linux libraries that a desktop may lack. The rest must be the system's own: its graphics
# drivers and themes are built against them, and its OpenSSL knows where its certificates are.
CARRIED = re.compile(
    r"lib(bz2|ffi|gomp|sqlite3|xcb-(cursor|icccm|image|keysyms|render-util|util))\."
)
# Windows has had its own C runtime since version 10. Some Pythons bring a copy.
_OF_WINDOWS = re.compile(r"(api-ms-.*|ucrtbase)\.dll", re.IGNORECASE)
_SYSTEM_FOLDERS = ("/lib/", "/lib64/", "/usr/lib/", "/usr/lib64/")


def imported_by_name(system: str) -> list[str]:
    """Single modules that no import statement names. The smoke test loads each."""
    notifier = "desktop_notifier.resources desktop_notifier.backends"
    of_system = {
        "darwin": f"CoreWLAN Foundation {notifier}.macos",
        "win32": f"winreg winsound {notifier}.winrt",
    }
    everywhere = "_cffi_backend anyio._backends._asyncio sqlalchemy.dialects.sqlite tzdata"
    return f"{everywhere} {of_system.get(system, '')}".split()


def modules_of(package: Path) -> list[str]:
    """Found on disk, so that a new subpackage needs no entry here. Migrations are not modules."""
    paths = (path.relative_to(package.parent).with_suffix("") for path in package.rglob("*.py"))
    names = (".".join(path.parts) for path in paths if "migrations" not in path.parts)
    return sorted(name.removesuffix(".__init__") for name in names if not name.endswith("__main__"))


def data_of(package: Path) -> list[Path]:
    """All but the code. Alembic reads migrations from disk, so they count as data."""
    return sorted(
        path
        for path in package.rglob("*")
        if path.is_file()
        and "__pycache__" not in path.parts
        and (path.suffix != ".py" or "migrations" in path.relative_to(package).parts)
    )


def data_files(site: Path) -> list[tuple[str, str]]:
    """Each file with its folder in the bundle."""
    files = [path for name in OWN_PACKAGES for path in data_of(site / name)]
    # The app finds the font through the package, which it never imports.
    files += [site / "qtawesome/__init__.py", *site.glob("qtawesome/fonts/phosphor*")]
    return [(str(path), str(path.parent.relative_to(site))) for path in files]


def is_wanted(entry: Entry) -> bool:
    place, source = PurePosixPath(entry[0].replace("\\", "/")), entry[1].replace("\\", "/")
    if entry[2] == "SYMLINK":
        place = place.parent / source
    if any(part.endswith(".dist-info") for part in place.parts):
        return False  # `metadata_files` adds what is read, without the builder's paths.
    if _OF_WINDOWS.fullmatch(place.name):
        return False
    if "PySide6" in place.parts:
        return _is_wanted_of_qt(place)
    if source.startswith(_SYSTEM_FOLDERS) and "python" not in source:
        return bool(CARRIED.match(place.name))
    return True


def _is_wanted_of_qt(place: PurePosixPath) -> bool:
    if "plugins" in place.parts:
        name = place.stem.removeprefix("lib")
        return bool(re.fullmatch(QT_PLUGINS.get(place.parent.name, ""), name))
    if library := re.search(r"/(?:lib)?Qt6(\w+)\.|/Qt(\w+)\.framework", str(place)):
        return (library[1] or library[2]) in QT_LIBRARIES
    return "translations" not in place.parts and place.name != "opengl32sw.dll"


def refuse_second_ggml(files: Iterable[Entry]) -> None:
    """Stop the build if a library of llama.cpp has a namesake, which could be loaded in its place.

    whisper.cpp brings another version of ggml.
    """
    places = [PurePosixPath(it[0].replace("\\", "/")) for it in files if it[2] != "SYMLINK"]
    own = {it.name for it in places if it.match("llama_cpp/lib/*")}
    if twins := [str(it) for it in places if it.name in own and not it.match("llama_cpp/lib/*")]:
        raise BuildError(f"llama.cpp has libraries of the same names as {', '.join(twins)}.")


def metadata_files(site: Path, folders: Iterable[str]) -> list[Entry]:
    """Packages ask for their own versions, and keyring finds its backends by entry point."""
    places = (f"{folder}/{name}" for folder in folders for name in ("METADATA", "entry_points.txt"))
    return [(place, str(site / place), "DATA") for place in places if (site / place).is_file()]

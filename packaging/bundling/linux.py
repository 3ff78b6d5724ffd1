"""The .deb and the portable archive."""

import hashlib
import os
import platform
import shutil
import tarfile
from pathlib import Path

from bundling import contents, notices
from bundling.workspace import BUILD, DIST, FROZEN, ICONS, PACKAGING, emptied, output, run, say

APP_ID = "app.deskhand.Deskhand"
FILES = PACKAGING / "linux"
BUNDLE = FROZEN / "deskhand"
ICON_SIZES = (16, 24, 32, 48, 64, 128, 256, 512)
COMPLETIONS = {
    "bash": "bash-completion/completions/deskhand",
    "zsh": "zsh/vendor-completions/_deskhand",
    "fish": "fish/vendor_completions.d/deskhand.fish",
}
# Qt does without this plugin where GTK is missing, so it must not pull GTK in.
_OPTIONAL = "libqgtk3.so"


def tidy() -> None:
    """Take out debugging symbols, and the builder's folders that Python's libraries name."""
    inner = BUNDLE / "_internal"
    python = [*inner.glob("libpython*"), *inner.glob("**/lib-dynload/*.so")]
    # Stripping breaks a library that auditwheel or Qt's own build has patched.
    patched = {"PySide6", "shiboken6", *(folder.stem for folder in inner.glob("*.libs"))}
    others = [
        path
        for path in inner.glob("*/**/*.so")
        if path.relative_to(inner).parts[0].removesuffix(".libs") not in patched
    ]
    run("strip", "--strip-unneeded", *{*python, *others})
    if python:
        run(BUILD / "venv/bin/patchelf", "--remove-rpath", *python)


def package(version: str) -> list[Path]:
    return [deb(version), archive(version)]


def deb(version: str) -> Path:
    say("Making the .deb")
    root = emptied(BUILD / "deb")
    shutil.copytree(BUNDLE, root / "usr/lib/deskhand", symlinks=True)
    for library in root.glob("usr/lib/deskhand/_internal/lib*"):
        if contents.CARRIED.match(library.name):  # apt brings these, and keeps them up to date.
            library.unlink()
    (root / "usr/bin").mkdir()
    (root / "usr/bin/deskhand").symlink_to("../lib/deskhand/deskhand")
    write_desktop_files(root / "usr/share")
    _write_completions(root / "usr/share")
    _put(root / "usr/share/doc/deskhand/copyright", (BUILD / notices.FILE).read_bytes())
    files = _files_in(root)
    architecture = output("dpkg", "--print-architecture").strip()
    kilobytes = sum(file.stat().st_size // 1024 + 1 for file in files)
    text = control(version, architecture, kilobytes, _depends(root))
    _put(root / "DEBIAN/control", text.encode())
    sums = (f"{hashlib.md5(f.read_bytes()).hexdigest()}  {f.relative_to(root)}\n" for f in files)
    _put(root / "DEBIAN/md5sums", "".join(sums).encode())
    shutil.copy(FILES / "prerm", root / "DEBIAN")
    set_modes(root)
    target = DIST / f"deskhand_{version}_{architecture}.deb"
    output("dpkg-deb", "--root-owner-group", "-Zxz", "-z1", "--build", root, target)
    shutil.rmtree(root)
    return target


def control(version: str, architecture: str, kilobytes: int, depends: str) -> str:
    template = (FILES / "control").read_text(encoding="utf-8")
    maintainer = os.environ.get("DESKHAND_MAINTAINER") or "The Deskhand contributors"
    values = {"version": version, "architecture": architecture, "size": kilobytes}
    return template.format(**values, depends=depends, maintainer=maintainer)


def archive(version: str) -> Path:
    say("Making the portable archive")
    root = emptied(BUILD / "portable") / f"deskhand-{version}"
    shutil.copytree(BUNDLE, root, symlinks=True)
    write_desktop_files(root / "share")
    _write_completions(root / "share")
    shutil.copy(FILES / "add-to-menu", root)
    shutil.copy(BUILD / notices.FILE, root)
    set_modes(root)
    target = DIST / f"{root.name}-linux-{platform.machine()}.tar.xz"
    with tarfile.open(target, "w:xz", preset=1) as out:
        out.add(root, root.name, filter=_without_owner)
    shutil.rmtree(root.parent)
    return target


def write_desktop_files(share: Path, icons: Path = ICONS) -> None:
    places = {
        f"applications/{APP_ID}.desktop": FILES / f"{APP_ID}.desktop",
        f"metainfo/{APP_ID}.metainfo.xml": FILES / f"{APP_ID}.metainfo.xml",
        f"icons/hicolor/scalable/apps/{APP_ID}.svg": icons / "deskhand.svg",
    }
    places |= {f"icons/hicolor/{n}x{n}/apps/{APP_ID}.png": icons / f"{n}.png" for n in ICON_SIZES}
    for place, source in places.items():
        _put(share / place, source.read_bytes())


def set_modes(root: Path) -> None:
    """Readable by all and writable by the owner alone, whatever the builder's umask."""
    for path in (root, *root.rglob("*")):
        if not path.is_symlink():
            runs = path.is_dir() or path.name in ("deskhand", "add-to-menu", "prerm")
            is_completion = path.parent.name == "completions"
            path.chmod(0o755 if runs and not is_completion else 0o644)


def _without_owner(member: tarfile.TarInfo) -> tarfile.TarInfo:
    return member.replace(uid=0, gid=0, uname="", gname="", deep=False)


def _write_completions(share: Path) -> None:
    env = {"DESKHAND_HOME": str(BUILD / "home")}
    for shell, place in COMPLETIONS.items():
        _put(share / place, output(BUNDLE / "deskhand", "completion", shell, env=env).encode())


def _depends(root: Path) -> str:
    """The packages, with their lowest versions, of each library that the bundle does not hold."""
    programs = [file for file in _files_in(root) if _is_elf(file) and file.name != _OPTIONAL]
    folders = sorted({f"-l{file.parent}" for file in programs})
    work = emptied(BUILD / "shlibdeps")
    _put(work / "debian/control", b"Source: deskhand\n\nPackage: deskhand\nArchitecture: any\n")
    (root / "DEBIAN").mkdir()  # Marks the libraries under it as the package's own.
    options = ("-O", "--warnings=0", "--ignore-missing-info", *folders)
    line = output("env", "-C", work, "dpkg-shlibdeps", *options, *programs)
    return line.strip().removeprefix("shlibs:Depends=")


def _is_elf(file: Path) -> bool:
    with file.open("rb") as opened:
        return opened.read(4) == b"\x7fELF"


def _files_in(root: Path) -> list[Path]:
    return sorted(path for path in root.rglob("*") if path.is_file() and not path.is_symlink())


def _put(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)

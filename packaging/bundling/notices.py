"""The third-party notices, written from the files that are really in the bundle.

A file of unknown origin stops the build, and so does a part that is offered only under the GPL.
"""

import json
import os
import platform
import re
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from importlib.metadata import Distribution, distributions
from pathlib import Path

from bundling.workspace import BUILD, PACKAGING, ROOT, BuildError, canonical, output

FILE = "THIRD-PARTY-NOTICES.txt"
TEXTS = PACKAGING / "licences"
_LICENCE_FILE = re.compile(r"licen[cs]e|copying|notice|authors", re.IGNORECASE)
_MICROSOFT = re.compile(r"(api-ms-|ucrtbase|vcruntime|msvcp|vcomp|concrt).*\.dll", re.IGNORECASE)
_GPL_LIBRARY = re.compile(r"(lib)?(readline|gdbm)")


@dataclass(frozen=True)
class Part:
    name: str
    version: str
    licence: str
    text: str


def licence_of(package: Distribution) -> str:
    metadata = package.metadata
    classifiers = [it for it in metadata.get_all("Classifier", []) if it.startswith("License ::")]
    named = metadata.get_all("License-Expression") or [it.split(" :: ")[-1] for it in classifiers]
    free_text = "".join(metadata.get_all("License", [])).strip().partition("\n")[0]
    return " OR ".join(named) or free_text[:70] or "see its text"


def is_lesser_gpl(licence: str) -> bool:
    return bool(re.search(r"LGPL|Lesser General", licence))


def is_gpl_only(licence: str) -> bool:
    gpl = re.compile(r"\bA?GPL|GNU (Affero )?General")
    return all(gpl.search(it) and "exception" not in it for it in licence.split(" OR "))


def replaceable_modules() -> set[str]:
    """The pure Python packages under the LGPL. They stay source files, which a user can swap."""
    return {
        file.parts[0].removesuffix(".py")
        for package in distributions()
        if is_lesser_gpl(licence_of(package)) and "none-any" in (package.read_text("WHEEL") or "")
        for file in package.files or ()
        if file.suffix == ".py"
    }


def owners(sources: Iterable[str]) -> tuple[list[Distribution], list[Path]]:
    """The installed packages that these files belong to, and the files that belong to none."""
    wanted = {os.path.normcase(source): source for source in sources if Path(source).is_file()}
    found, owned = [], set()
    for package in distributions():
        files = (os.path.normcase(str(package.locate_file(file))) for file in package.files or ())
        if own := wanted.keys() & files:
            found.append(package)
            owned |= own
    rest = sorted(Path(source) for key, source in wanted.items() if key not in owned)
    return sorted(found, key=lambda package: canonical(package.name)), rest


def metadata_folder(package: Distribution) -> str:
    return next(it.parts[0] for it in package.files or () if it.parts[0].endswith(".dist-info"))


def write(packages: list[Distribution], other_files: list[Path], llama_source: Path) -> Path:
    parts = [_python(), _llama(llama_source), *_native(other_files)]
    parts += [part_of(package) for package in packages if package.name != "deskhand"]
    if sys.platform == "win32":
        licence = "ZPL-2.1, MIT and BSD; GPL-3.0-or-later WITH GCC-exception-3.1"
        parts.append(Part("MinGW-w64 and GCC run time", "", licence, _text("MinGW-w64")))
    parts.append(Part("Phosphor icon font", "", "MIT", _text("Phosphor")))
    target = BUILD / FILE
    target.write_text(render(parts), encoding="utf-8")
    return target


def render(parts: list[Part]) -> str:
    if barred := [part.name for part in parts if is_gpl_only(part.licence)]:
        raise BuildError(f"Only under the GPL, so not for the bundle: {', '.join(barred)}.")
    lesser = "\n".join(f"  {p.name} {p.version}" for p in parts if is_lesser_gpl(p.licence))
    index = "\n".join(f"  {f'{p.name} {p.version}':<44} {p.licence}" for p in parts)
    sections = [_text("preface").format(lesser=lesser, index=index)]
    sections.append(_section("Deskhand", _read(ROOT / "LICENSE")))
    sections += [_section(f"{p.name} {p.version}: {p.licence}", p.text) for p in parts]
    sections += [_section(it, _text(it)) for it in ("LGPL-3", "LGPL-2.1", "GPL-3", "Apache-2.0")]
    return "\n".join(sections)


def part_of(package: Distribution) -> Part:
    licence = licence_of(package)
    files = [it for it in package.files or () if it.parts[0].endswith(".dist-info")]
    texts = [_read(it.locate()) for it in files if _LICENCE_FILE.search("/".join(it.parts[1:]))]
    name = canonical(package.name)
    if name in ("pyside6-essentials", "shiboken6"):
        return Part(package.name, package.version, "LGPL-3.0-only", _qt_text(name))
    if name == "pyinstaller":
        licence = "GPL-2.0-or-later WITH Bootloader-exception; run-time hooks Apache-2.0"
    if name == "pyinstaller-hooks-contrib":
        licence = "Apache-2.0 (run-time hooks)"
    if name.startswith("pyobjc") and not texts:  # Only some of its wheels hold the text.
        texts = [_text("PyObjC")]
    if not texts:
        raise BuildError(f"{package.name} has no licence text. Add one in {Path(__file__).name}.")
    for bill in (it for it in files if it.name.endswith(".cyclonedx.json")):
        texts.append("Built with:\n" + "\n".join(_components(_read(bill.locate()))))
    links = package.metadata.get_all("Project-URL") or package.metadata.get_all("Home-page") or []
    return Part(package.name, package.version, licence, "\n\n".join(["\n".join(links), *texts]))


def _qt_text(name: str) -> str:
    if name == "shiboken6":
        return "A part of Qt for Python. See PySide6_Essentials."
    return _text("Qt") + ("\n" + _text("ICU") if sys.platform == "linux" else "")


def _components(bill: str) -> Iterator[str]:
    """The crates that are compiled into a package written in Rust."""
    for it in json.loads(bill).get("components", []):
        terms = ", ".join(filter(None, (one.get("expression") for one in it.get("licenses", []))))
        yield f"  {it['name']} {it.get('version', '')}: {terms} {it.get('author', '')}".rstrip()


def _python() -> Part:
    folders = (sysconfig.get_path("stdlib"), sys.base_prefix)
    names = ("LICENSE.txt", "LICENSE_PYTHON.txt")  # The second is conda's.
    for file in (Path(folder, name) for folder in folders for name in names):
        if file.is_file():
            text = f"{_read(file)}\n{_text('Python-parts')}"
            return Part("Python", platform.python_version(), "PSF-2.0", text)
    raise BuildError(f"This Python has no LICENSE.txt in {' or '.join(folders)}.")


def _llama(source: Path) -> Part:
    folder = source / "vendor/llama.cpp"
    texts = map(_read, (folder / "LICENSE", *sorted(folder.glob("licenses/*"))))
    return Part("llama.cpp, whisper.cpp and ggml", "", "MIT", "\n\n".join(texts))


def _native(files: list[Path]) -> list[Part]:
    """For the files that neither pip, nor Python, nor this build brought."""
    parts = {}
    for file in files:
        if _GPL_LIBRARY.match(file.name):
            raise BuildError(f"{file} is under the GPL, so not for the bundle.")
        if _MICROSOFT.fullmatch(file.name):
            part = Part("Microsoft C and C++ runtime", "", "redistributable", _text("Microsoft"))
        elif _is_accounted_for(file):
            continue
        elif sys.platform == "linux":
            part = _debian(file)
        else:
            raise BuildError(f"The licence of {file} is unknown. Leave it out in contents.py.")
        parts[part.name] = part
    return list(parts.values())


def _is_accounted_for(file: Path) -> bool:
    prefix = Path(sys.base_prefix).resolve()
    # A system's Python shares its prefix with every other library.
    of_python = file.resolve().is_relative_to(prefix) and (
        prefix != Path("/usr") or "python" in str(file)
    )
    return of_python or file.is_relative_to(BUILD) or file.is_relative_to(PACKAGING)


def _debian(file: Path) -> Part:
    # Debian lists some libraries under /lib and some under /usr/lib, which are one folder.
    owner = output("dpkg-query", "--search", f"*/{file.resolve().parent.name}/{file.name}")
    name = owner.partition(": ")[0]
    version = output("dpkg-query", "--show", "--showformat=${Version}", name)
    name = name.partition(":")[0]
    return Part(name, version, "see its text", _read(Path("/usr/share/doc", name, "copyright")))


def _section(title: str, text: str) -> str:
    return f"{'=' * 79}\n{title}\n{'=' * 79}\n\n{text.strip()}\n"


def _text(name: str) -> str:
    return _read(TEXTS / f"{name}.txt")


def _read(path: object) -> str:
    return Path(str(path)).read_text(encoding="utf-8", errors="replace")

# The PyInstaller spec for all three systems. packaging/build.py runs it from the build's environment.
import sys
import sysconfig
from importlib.metadata import version
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files, collect_submodules

sys.path.insert(0, SPECPATH)
from bundling import contents, icons, llama, macos, notices
from bundling.workspace import ICONS, PACKAGING, emptied

site = Path(sysconfig.get_path("platlib"))
icons.write_all(site / "deskhand_resources/icons/deskhand.svg", emptied(ICONS))

modules = [name for own in contents.OWN_PACKAGES for name in contents.modules_of(site / own)]
for package in contents.WHOLE_PACKAGES:
    modules += collect_submodules(package, lambda name: ".test" not in name, on_error="ignore")
modules += contents.imported_by_name(sys.platform)
data = contents.data_files(site)
data += [file for package in contents.WITH_DATA for file in collect_data_files(package)]

found = Analysis(
    [str(PACKAGING / "frozen/start.py")],
    hiddenimports=modules,
    excludes=contents.LEFT_OUT,
    datas=data,
    binaries=[(str(path), "llama_cpp/lib") for path in site.glob("llama_cpp/lib/*")],
    module_collection_mode=dict.fromkeys(notices.replaceable_modules(), "py"),
)
# PyInstaller's hook for Qt would load it for every command, and pass its plugins on to children.
scripts = [entry for entry in found.scripts if entry[0] != "pyi_rth_pyside6"]
files = list(filter(contents.is_wanted, found.binaries + found.datas))
contents.refuse_second_ggml(files)

sources = [source for _, source, kind in scripts + found.pure + files if source and kind != "SYMLINK"]
packages, others = notices.owners(sources)
files += contents.metadata_files(site, map(notices.metadata_folder, packages))
files.append((notices.FILE, str(notices.write(packages, others, llama.source())), "DATA"))

archive = PYZ(found.pure)


def program(name, console):
    icon = str(ICONS / "deskhand.ico") if sys.platform == "win32" else None
    return EXE(archive, scripts, name=name, console=console, icon=icon, exclude_binaries=True, upx=False)


# A Windows program has a console or has none, so there are two, as with python and pythonw.
programs = [program("deskhand", console=sys.platform != "darwin")]
if sys.platform == "win32":
    programs.append(program("deskhandw", console=False))
folder = COLLECT(*programs, files, name="deskhand", upx=False)

if sys.platform == "darwin":
    BUNDLE(
        folder,
        name=macos.APP,
        icon=str(ICONS / "deskhand.icns"),
        bundle_identifier=macos.IDENTIFIER,
        version=version("deskhand"),
        info_plist=macos.info(version("deskhand")),
    )

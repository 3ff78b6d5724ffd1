import subprocess
import zipfile
from importlib.metadata import PathDistribution

import pytest
from bundling import contents, llama, notices
from bundling.workspace import ROOT, BuildError, cached, pinned
from hatchling.builders.wheel import WheelBuilder

SOURCES = [ROOT / folder for folder in ("app", "models", "resources", "tools")]
PACKAGES = [path.parent for folder in SOURCES for path in folder.glob("*/__init__.py")]


def test_the_wheel_holds_every_module_and_resource(tmp_path):
    (wheel,) = WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"])
    with zipfile.ZipFile(wheel) as opened:
        held = set(opened.namelist())
    wanted = {
        file.relative_to(package.parent).as_posix()
        for package in PACKAGES
        for file in (*contents.data_of(package), *package.rglob("*.py"))
    }
    assert {"deskhand_resources/sounds/chime.wav", "deskhand/evaluation/report.html"} < wanted
    assert wanted - held == set()


def test_the_bundle_takes_every_package():
    assert sorted(package.name for package in PACKAGES) == sorted(contents.OWN_PACKAGES)


def test_migrations_are_files_and_late_imports_are_modules():
    tools = ROOT / "tools/deskhand_tools"
    modules = contents.modules_of(tools)
    assert {"deskhand_tools", "deskhand_tools.calendar.importing"} < set(modules)
    assert not [name for name in modules if "migrations" in name]
    assert {"env.py", "0001_core.py"} < {path.name for path in contents.data_of(tools)}


@pytest.mark.parametrize(
    ("place", "wanted"),
    [
        ("PySide6/Qt/lib/libQt6Widgets.so.6", True),
        ("PySide6/Qt/lib/libQt6Quick.so.6", False),
        ("PySide6/Qt/lib/libicuuc.so.73", True),
        ("PySide6/Qt/plugins/platforms/libqwayland.so", True),
        ("PySide6/Qt/plugins/platforms/libqvnc.so", False),
        ("PySide6/Qt/plugins/platforminputcontexts/libibusplatforminputcontextplugin.so", True),
        ("PySide6/Qt/plugins/platforminputcontexts/libqtvirtualkeyboardplugin.so", False),
        ("PySide6/Qt/translations/qtbase_de.qm", False),
        (r"PySide6\Qt6Core.dll", True),
        (r"PySide6\Qt6Qml.dll", False),
        (r"PySide6\opengl32sw.dll", False),
        (r"PySide6\plugins\platforms\qwindows.dll", True),
        ("PySide6/Qt/lib/QtGui.framework/Versions/A/QtGui", True),
        ("PySide6/Qt/lib/QtPdf.framework/Versions/A/Resources/Info.plist", False),
        ("PySide6/Qt/plugins/styles/libqmacstyle.dylib", True),
        ("ucrtbase.dll", False),
        ("deskhand-0.1.0.dist-info/direct_url.json", False),
    ],
)
def test_a_file_and_the_link_to_it_share_their_fate(place, wanted):
    assert contents.is_wanted((place, f"/venv/{place}", "BINARY")) is wanted
    assert contents.is_wanted(("link", place, "SYMLINK")) is wanted


def test_only_the_system_libraries_that_a_desktop_may_lack_are_carried():
    names = ["libstdc++.so.6", "libxcb.so.1", "libxcb-cursor.so.0", "libssl.so.3", "libgomp.so.1"]
    carried = [name for name in names if contents.is_wanted((name, f"/lib/x/{name}", "BINARY"))]
    assert carried == ["libxcb-cursor.so.0", "libgomp.so.1"]


@pytest.mark.parametrize(
    ("licence", "barred"),
    [
        ("GPL-3.0-only", True),
        ("AGPL-3.0-or-later", True),
        ("MIT AND GPL-2.0-only", True),
        ("GNU General Public License v2 (GPLv2)", True),
        ("GPL-3.0-or-later OR Apache-2.0", False),
        ("LGPL-3.0-or-later", False),
        ("GNU Lesser General Public License v3 (LGPLv3)", False),
        ("GPL-2.0-or-later WITH Bootloader-exception", False),
    ],
)
def test_a_part_under_the_gpl_alone_stops_the_build(licence, barred):
    parts = [notices.Part("sample", "1", licence, "Its own words.")]
    if barred:
        with pytest.raises(BuildError, match="sample"):
            notices.render(parts)
    else:
        assert "Its own words." in notices.render(parts)


def test_files_are_traced_to_their_packages(tmp_path):
    (stray := tmp_path / "libreadline.so.8").touch()
    packages, others = notices.owners([pytest.__file__, str(stray)])
    assert [package.name for package in packages] == ["pytest"]
    assert others == [stray]
    with pytest.raises(BuildError, match="under the GPL"):
        notices._native(others)


def test_python_packages_under_the_lgpl_stay_replaceable():
    replaceable = notices.replaceable_modules()
    assert "recurring_ical_events" in replaceable
    assert not {"PySide6", "caldav"} & replaceable


@pytest.mark.parametrize("system", ["linux", "darwin", "win32"])
def test_llama_is_never_built_for_the_builders_processor(system):
    options = llama.options(system)
    assert (options["GGML_NATIVE"], options["GGML_BACKEND_DL"]) == ("OFF", "ON")
    assert pinned(llama.BINDING)[0].isdigit()


@pytest.mark.parametrize("machine", ["x86_64", "AMD64"])
def test_no_variant_inherits_an_instruction_set_from_the_one_compiled_before(machine):
    variants = llama.variants(machine)
    assert len({frozenset(options) for options in variants.values()}) == 1
    assert [name for name, value in variants["-sse42"].items() if value == "ON"] == ["GGML_SSE42"]
    assert variants["-haswell"]["GGML_AVX2"] == variants["-icelake"]["GGML_AVX512"] == "ON"


def test_whispers_ggml_may_not_share_a_name_with_llamas():
    places = [r"llama_cpp\lib\ggml.dll", "ggml-0a1b2c.dll"]
    files = [(place, "", "BINARY") for place in places] + [("ggml.dll", places[0], "SYMLINK")]
    contents.refuse_second_ggml(files)
    with pytest.raises(BuildError, match=r"same names as ggml\.dll"):
        contents.refuse_second_ggml([*files, ("ggml.dll", "", "BINARY")])


def test_pyobjc_gets_the_licence_text_that_its_wheel_lacks(tmp_path):
    def installed(name):
        (folder := tmp_path / f"{name}-1.dist-info").mkdir()
        (folder / "METADATA").write_text(f"Name: {name}\nVersion: 1\nLicense: MIT\n")
        return PathDistribution(folder)

    assert "Ronald Oussoren" in notices.part_of(installed("pyobjc-core")).text
    with pytest.raises(BuildError, match="has no licence text"):
        notices.part_of(installed("another"))


def test_a_step_runs_again_only_after_a_failure_or_with_new_inputs(tmp_path):
    runs = []

    def fail(_folder):
        raise subprocess.SubprocessError

    with pytest.raises(subprocess.SubprocessError):
        cached(tmp_path / "step", 1, fail)
    for inputs in (1, 1, 2, 2):
        cached(tmp_path / "step", inputs, lambda _folder, inputs=inputs: runs.append(inputs))
    assert runs == [1, 2]

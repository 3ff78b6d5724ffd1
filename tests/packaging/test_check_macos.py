import check_macos
import pytest
from bundling.workspace import CONSTRAINTS, BuildError


def install(site, name, *files, licence="MIT"):
    info = f"{name}-1.dist-info"
    files = [file.format(info=info) for file in ("{info}/METADATA", *files)]
    for file in files:
        (site / file).parent.mkdir(parents=True, exist_ok=True)
        (site / file).write_text(f"Name: {name}\nVersion: 1\nLicense: {licence}\n")
    (site / info / "RECORD").write_text("".join(f"{file},,\n" for file in files))


def test_versioned_and_unlinked_copies_of_ggml_pass(tmp_path):
    libraries = "libggml.dylib", "pywhispercpp/.dylibs/libggml.0.13.1.dylib"
    install(tmp_path, "pywhispercpp", "{info}/LICENSE", *libraries)
    assert check_macos.check(tmp_path) == 1


@pytest.mark.parametrize(
    ("name", "files", "licence", "cause"),
    [
        ("another", ["{info}/LICENSE"], "MIT", "does not pin another"),
        ("miniaudio", [], "MIT", "no licence text"),
        ("miniaudio", ["{info}/LICENSE"], "GPL-3.0-only", "Only under the GPL"),
        ("pywhispercpp", ["{info}/LICENSE", "a/.dylibs/libggml-base.dylib"], "MIT", "same name"),
    ],
)
def test_a_wheel_that_would_break_the_bundle_is_named(tmp_path, name, files, licence, cause):
    install(tmp_path, name, *files, licence=licence)
    with pytest.raises(BuildError, match=cause):
        check_macos.check(tmp_path)


def test_the_parts_of_pyobjc_are_of_one_release():
    pins = [line for line in CONSTRAINTS.read_text().splitlines() if line.startswith("pyobjc")]
    assert len({pin.partition("==")[2] for pin in pins}) == 1

import pytest
import user_path
from bundling import windows
from bundling.workspace import PACKAGING, BuildError

DOS_HEADER = b"MZ" + b"\n" * 62
COMPILED = [f"{source.stem}.dll" for source in (PACKAGING / "windows/wine").glob("*.c")]
FOLDER = r"C:\Users\Zoë\Deskhand"


@pytest.fixture
def bundle(tmp_path):
    (tmp_path / "PySide6").mkdir()
    (tmp_path / "PySide6/Qt6Core.dll").write_bytes(DOS_HEADER + b"This program cannot be run")
    windows.refuse_system_libraries(tmp_path)
    return tmp_path


@pytest.mark.parametrize(
    "name", [*COMPILED, "ICUUC.DLL", "icuuc78.dll", "icudt78.dll", "ucrtbase.dll"]
)
def test_a_stand_in_for_wine_stops_the_build(bundle, name):
    (bundle / "PySide6" / name).write_bytes(DOS_HEADER)
    with pytest.raises(BuildError, match=f"holds {name},"):
        windows.refuse_system_libraries(bundle)


def test_a_library_of_wine_stops_the_build_under_any_name(bundle):
    (bundle / "vcomp140.dll").write_bytes(DOS_HEADER + b"Wine builtin DLL")
    with pytest.raises(BuildError, match="vcomp140"):
        windows.refuse_system_libraries(bundle)


@pytest.mark.parametrize("path", ["", r"%USERPROFILE%\bin;", r"C:\a;;C:\b", FOLDER + r"\tools"])
def test_the_users_path_gains_the_folder_once_and_is_left_as_it_was(path):
    added = user_path.edited(path, FOLDER, wanted=True)
    assert added.split(";")[-1] == FOLDER
    assert user_path.edited(added, FOLDER.upper() + "\\", wanted=True) == added
    assert user_path.edited(added, FOLDER, wanted=False) == path

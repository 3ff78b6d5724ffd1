"""Model files that were copied to a computer which is never online."""

import shutil

import pytest

from deskhand_models.catalog import CATALOG, DEFAULT, EMBEDDER, Profile
from deskhand_models.library import Library

SMALL = CATALOG["smollm2-360m"]


@pytest.fixture
def library(tmp_path):
    (tmp_path / "cache/models").mkdir(parents=True)
    return Library(tmp_path / "cache")


@pytest.fixture
def stick(tmp_path, converted):
    return shutil.copytree(converted.path(SMALL).parent, tmp_path / "stick")


def test_botpsy_may_keep_its_name_from_the_hub(library, tmp_path, tiny_qwen):
    botpsy = CATALOG[DEFAULT]
    copy = shutil.copy(tiny_qwen, tmp_path / "cache/models" / botpsy.file)
    assert library.installed() == [botpsy]
    assert library.path(botpsy) == copy
    library.remove(botpsy)
    assert not copy.exists()


def test_a_file_with_its_helper_beside_it_keeps_its_aids(library, stick):
    model = library.resolve(str(stick / "smollm2-360m.gguf"))
    assert model.profile == SMALL.profile
    assert library.has(model)
    assert library.path(model).parent == library.path(EMBEDDER).parent == stick


def test_a_file_without_the_helper_runs_unaided(library, stick):
    (stick / f"{EMBEDDER.name}.gguf").unlink()
    model = library.resolve(str(stick / "smollm2-360m.gguf"))
    assert model.profile == Profile()
    assert library.has(model)


def test_a_brought_helper_is_neither_lent_to_the_catalog_nor_deleted(library, stick, tmp_path):
    library.resolve(str(stick / "smollm2-360m.gguf"))
    shutil.copy(stick / "smollm2-360m.gguf", tmp_path / "cache/models")
    assert not library.has(SMALL)
    library.remove(SMALL)
    assert (stick / f"{EMBEDDER.name}.gguf").exists()

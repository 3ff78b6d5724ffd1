"""Model files that were copied to a computer which is never online."""

import shutil

import pytest

from deskhand_models.catalog import CATALOG, DEFAULT, EMBEDDER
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


def test_a_copy_with_the_embedder_beside_it_is_the_catalog_model(library, stick):
    model = library.resolve(str(stick / "smollm2-360m.gguf"))
    assert (model.context_size, model.profile) == (SMALL.context_size, SMALL.profile)
    assert library.has_embedder(model)
    assert library.missing(model) == []
    assert library.path(model).parent == library.path(EMBEDDER).parent == stick


@pytest.mark.parametrize("name", ["botpsy-q8.gguf", CATALOG[DEFAULT].file, "mine.gguf"])
def test_any_file_finds_the_embedder_beside_it(library, stick, tiny_qwen, name):
    model = library.resolve(str(shutil.copy(tiny_qwen, stick / name)))
    assert library.has_embedder(model)
    assert library.path(EMBEDDER).parent == stick


def test_a_file_without_the_embedder_runs_and_nothing_is_fetched_for_it(library, stick):
    (stick / f"{EMBEDDER.name}.gguf").unlink()
    model = library.resolve(str(stick / "smollm2-360m.gguf"))
    assert library.has(model)
    assert not library.has_embedder(model)
    assert library.missing(model) == []


def test_a_brought_embedder_is_neither_lent_to_the_catalog_nor_deleted(library, stick, tmp_path):
    library.resolve(str(stick / "smollm2-360m.gguf"))
    shutil.copy(stick / "smollm2-360m.gguf", tmp_path / "cache/models")
    assert library.has(SMALL)
    assert not library.has_embedder(SMALL)
    library.remove(SMALL)
    assert (stick / f"{EMBEDDER.name}.gguf").exists()

"""From nothing, or from an unfinished download, to a checked model under its final name."""

import os
import shutil
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from threading import Event

from deskhand_models.catalog import Model, Source, format_size
from deskhand_models.errors import HubRefusedError, ModelError
from deskhand_models.fetching.download import (
    download,
    size_of,
    unless_stopped,
    verify,
    with_back_off,
)
from deskhand_models.fetching.hub import Hub, RemoteFile
from deskhand_models.progress import Report, Stage

_SETTINGS = ("config.json", "tokenizer.json", "tokenizer_config.json")
# Of the source's size. Q8_0, for one, stores 32 weights in 34 bytes where the source takes 64.
_CONVERTED_SHARE = {"F16": 0.55, "Q8_0": 0.55, "Q4_K_M": 0.33}
# Leaves room for the database to save the user's next change.
_SPARE_BYTES = 100_000_000


def install(model: Model, work_folder: Path, target: Path, report: Report, stop: Event) -> None:
    """Fetch a model. `work_folder` holds the unfinished files, and is removed at the end."""
    patiently = partial(with_back_off, on_pause=partial(report, "pausing", 0, 0), stop=stop)
    hub, files, source = patiently(lambda: unless_stopped(partial(_locate, model), stop))
    # Named by checksum, so that a file which has changed on the hub is not continued.
    paths = {file: work_folder / file.checksum for file in files}
    work_folder.mkdir(exist_ok=True)
    for leftover in set(work_folder.iterdir()) - set(paths.values()):
        leftover.unlink()
    _check_space(model, source, paths, work_folder)
    for file, on_bytes in _in_turn(files, "downloading", report):
        patiently(partial(download, hub, file, paths[file], on_bytes, stop))
    for file, on_bytes in _in_turn(files, "checking", report):
        verify(file, paths[file], on_bytes)
    if source:
        converted, sources = work_folder / "converted", {it.name: paths[it] for it in files}
        try:
            _convert(model, source, sources, converted, report)
            converted.replace(target)
        finally:
            converted.unlink(missing_ok=True)
    else:
        paths[files[0]].replace(target)
    shutil.rmtree(work_folder, ignore_errors=True)


def _convert(
    model: Model, source: Source, files: dict[str, Path], target: Path, report: Report
) -> None:
    try:
        if model.format == "ggml":
            from deskhand_models.fetching.convert_whisper import convert_whisper

            convert_whisper(files, target, report)
        else:
            from deskhand_models.fetching.convert import convert

            convert(model.title, files, source.quantisation, target, report)
    except (KeyError, ValueError, TypeError, AttributeError) as error:
        message = f"Cannot convert {model.title}: the hub's files have changed form."
        raise ModelError(message) from error
    with target.open("ab") as written:
        os.fsync(written.fileno())


def _locate(model: Model) -> tuple[Hub, list[RemoteFile], Source | None]:
    """The ready-made file if the hub serves it, else the files of the model's source."""
    if model.repo:
        hub = Hub(model.repo, model.title)
        try:
            return hub, [hub.describe(model.file)], None
        except HubRefusedError:
            if not model.source:
                raise
    assert model.source
    hub = Hub(model.source.repo, model.title)
    return hub, [hub.describe(name) for name in (*_SETTINGS, *model.source.files)], model.source


def _check_space(
    model: Model, source: Source | None, paths: dict[RemoteFile, Path], folder: Path
) -> None:
    needed = _SPARE_BYTES + sum(file.size - size_of(path) for file, path in paths.items())
    if source:
        needed += int(_CONVERTED_SHARE[source.quantisation] * sum(file.size for file in paths))
    free = shutil.disk_usage(folder).free
    if free < needed:
        raise ModelError(
            f"Not enough disk space for {model.title}: it needs {format_size(needed)} "
            f"in {folder.parent}, where {format_size(free)} is free."
        )


def _in_turn(
    files: list[RemoteFile], stage: Stage, report: Report
) -> Iterator[tuple[RemoteFile, Callable[[int], None]]]:
    """Each file, with a callback that counts its bytes towards those of all."""
    total, before = sum(file.size for file in files), 0
    for file in files:

        def on_bytes(done: int, before: int = before) -> None:
            report(stage, before + done, total)

        yield file, on_bytes
        before += file.size

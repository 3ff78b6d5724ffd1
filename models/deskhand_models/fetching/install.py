"""From nothing, or from an unfinished download, to a checked GGUF under its final name."""

import shutil
from collections.abc import Callable, Iterator
from pathlib import Path
from threading import Event

from deskhand_models.catalog import Model, format_size
from deskhand_models.errors import ModelError
from deskhand_models.fetching.download import download, size_of, unless_stopped, verify
from deskhand_models.fetching.hub import Hub, RemoteFile
from deskhand_models.progress import Report, Stage

_SOURCES = ("config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors")
# Q8_0 stores 32 weights in 34 bytes, where the source takes 64.
_CONVERTED_SHARE = 0.55
# Leaves room for the database to save the user's next change.
_SPARE_BYTES = 100_000_000


def install(model: Model, workshop: Path, target: Path, report: Report, stop: Event) -> None:
    """`workshop` holds the unfinished files, and is removed at the end."""
    hub = Hub(model)
    files = unless_stopped(lambda: _remote_files(model, hub), stop)
    # Named by checksum, so that a file which has changed on the hub is not continued.
    paths = {file: workshop / file.checksum for file in files}
    workshop.mkdir(exist_ok=True)
    for leftover in set(workshop.iterdir()) - set(paths.values()):
        leftover.unlink()
    _check_space(model, paths, workshop)
    for file, on_bytes in _in_turn(files, "downloading", report):
        download(hub, file, paths[file], on_bytes, stop)
    for file, on_bytes in _in_turn(files, "checking", report):
        verify(file, paths[file], on_bytes)
    if model.variant:
        paths[files[0]].replace(target)
    else:
        _convert(model, {file.name: path for file, path in paths.items()}, target, report)
    shutil.rmtree(workshop, ignore_errors=True)


def _remote_files(model: Model, hub: Hub) -> list[RemoteFile]:
    return [hub.describe(name) for name in ([hub.gguf_name()] if model.variant else _SOURCES)]


def _check_space(model: Model, paths: dict[RemoteFile, Path], folder: Path) -> None:
    needed = _SPARE_BYTES + sum(file.size - size_of(path) for file, path in paths.items())
    if not model.variant:
        needed += int(_CONVERTED_SHARE * sum(file.size for file in paths))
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


def _convert(model: Model, sources: dict[str, Path], target: Path, report: Report) -> None:
    from deskhand_models.fetching.convert import convert

    converted = sources["model.safetensors"].with_name("converted")
    try:
        convert(model.title, sources, converted, report)
        converted.replace(target)
    finally:
        converted.unlink(missing_ok=True)

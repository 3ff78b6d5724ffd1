"""Choosing the importer for a file, from its name and its first bytes."""

from collections.abc import Sequence
from pathlib import PurePath

from deskhand_tools.core.feature import Feature, declared
from deskhand_tools.core.importer import Importer
from deskhand_tools.errors import ToolError
from deskhand_tools.text.decoding import decode_declared

ZIP = ".zip"
START_BYTES = 8192


class Formats:
    """The types of file that the features import. A zip file has no importer: it gives None."""

    def __init__(self, features: Sequence[Feature]) -> None:
        every: list[Importer] = list(declared(features, "importers"))
        self._importers = [importer for importer in every if not importer.shares]
        self._sharing = [importer for importer in every if importer.shares]
        self.suffixes = [importer.suffixes[0] for importer in self._importers]

    def sharing(self, importer: Importer) -> list[Importer]:
        """The others that read a part of this importer's files."""
        return [one for one in self._sharing if one.suffixes[0] in importer.suffixes]

    def of_picked(self, path: PurePath, start: bytes) -> Importer | None:
        """The importer for a file that the user picked."""
        if start.startswith(b"PK\x03\x04") or path.suffix.lower() == ZIP:
            return None
        if found := self._matching(path, _text(start)):
            return found
        raise ToolError(f"Deskhand reads only these types: {', '.join((*self.suffixes, ZIP))}.")

    def of_found(self, path: PurePath, start: bytes) -> Importer | None:
        """The importer for a file in a folder or zip, or a `ToolError` on why it is passed over."""
        if not start:
            raise ToolError("It is empty.")
        for importer in self._importers:
            if reason := importer.unusable(path):
                raise ToolError(reason)
        if path.suffix.lower() == ZIP:
            return None
        if not (found := self._matching(path, text := _text(start))):
            *others, last = dict.fromkeys(importer.holds for importer in self._importers)
            raise ToolError(f"It is not {', '.join(others)} or {last}.")
        if reason := found.unrelated(text):
            raise ToolError(reason)
        return found

    def _matching(self, path: PurePath, text: str) -> Importer | None:
        every, suffix, upper = self._importers, path.suffix.lower(), text.upper()
        matches = (
            [one for one in every if one.signature and upper.startswith(one.signature)]
            or [one for one in every if suffix in one.suffixes]
            or [one for one in every if one.recognises(path, text)]
        )
        return matches[0] if matches else None


def _text(start: bytes) -> str:
    """The first bytes as text. Only ASCII matters here; a byte order mark overrides UTF-8."""
    return decode_declared(start, "utf-8").lstrip()

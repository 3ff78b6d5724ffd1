"""What a feature declares, and reading those declarations without importing more than needed."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import Any, Literal

# The things themselves, or "package.module:NAME" for a tuple of them that is imported on first use.
Declared = Sequence[Any] | str
Offering = Literal[
    "tools",
    "finders",
    "mentions",
    "completables",
    "operations",
    "account_providers",
    "dav_kinds",
    "channels",
    "importers",
    "exporters",
    "briefers",
]


@dataclass(frozen=True)
class Feature:
    """All that one folder adds to Deskhand.

    Attributes:
        name: Begins the name of each of its operations. Those are stored, so it never changes.
        external_tools: Takes the workspace, and gives the tools that the user has connected.
    """

    name: str
    tools: Declared = ()
    finders: Declared = ()
    mentions: Declared = ()
    completables: Declared = ()
    operations: Declared = ()
    account_providers: Declared = ()
    dav_kinds: Declared = ()
    channels: Declared = ()
    importers: Declared = ()
    exporters: Declared = ()
    briefers: Declared = ()
    external_tools: Callable[[Any], Sequence[Any]] | None = None


def declared(features: Sequence[Feature], offering: Offering) -> Iterator[Any]:
    """What the features offer, in their order. Each is imported only once it is reached."""
    for feature in features:
        things = getattr(feature, offering)
        yield from resolve_name(things) if isinstance(things, str) else things

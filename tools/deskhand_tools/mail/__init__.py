"""Mail: the searchable local copy, drafts, and what is sent or changed after approval."""

from dataclasses import dataclass

from deskhand_tools.core.feature import Feature

MAIL = "mail"  # The kind of its accounts.


@dataclass(frozen=True, kw_only=True)
class ListeningFeature(Feature):
    """A feature that is told of the calendar parts of mail, as it is fetched or imported.

    Attributes:
        on_calendar_part: "package.module:NAME" of a `calendar_parts.Listener`. It runs in the
            transaction that stores the message, whatever its folder, and newer mail may come first.
    """

    on_calendar_part: str


FEATURE = Feature(
    "mail",
    tools=f"{__name__}.tools:TOOLS",
    mentions=f"{__name__}.finder:MENTIONS",
    operations=f"{__name__}.operations:OPERATIONS",
    account_providers=f"{__name__}.provider:PROVIDERS",
    channels=f"{__name__}.channel:CHANNELS",
    importers=f"{__name__}.files.formats:IMPORTERS",
    exporters=f"{__name__}.files.exporting:EXPORTERS",
    briefers=f"{__name__}.briefing:BRIEFERS",
)

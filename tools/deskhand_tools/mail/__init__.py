"""Mail: the searchable local copy, drafts, and what is sent or changed after approval."""

from deskhand_tools.core.feature import Feature

MAIL = "mail"  # The kind of its accounts.

FEATURE = Feature(
    "mail",
    tools=f"{__name__}.tools:TOOLS",
    mentions=f"{__name__}.finder:MENTIONS",
    operations=f"{__name__}.operations:OPERATIONS",
    account_providers=f"{__name__}.provider:PROVIDERS",
    channels=f"{__name__}.channel:CHANNELS",
    importers=f"{__name__}.files.formats:IMPORTERS",
    exporters=f"{__name__}.files.exporting:EXPORTERS",
)

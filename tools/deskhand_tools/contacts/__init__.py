"""The contacts."""

from deskhand_tools.core.feature import Feature

CARDDAV = "carddav"  # The kind of its accounts.

FEATURE = Feature(
    "contacts",
    tools=f"{__name__}.tools:TOOLS",
    operations=f"{__name__}.carddav.kind:OPERATIONS",
    account_providers=f"{__name__}.carddav.provider:PROVIDERS",
    dav_kinds=f"{__name__}.carddav.kind:KINDS",
    importers=f"{__name__}.formats:IMPORTERS",
    exporters=f"{__name__}.exporting:EXPORTERS",
    briefers=f"{__name__}.briefing:BRIEFERS",
)

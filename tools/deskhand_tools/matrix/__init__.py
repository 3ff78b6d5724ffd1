"""Instant messages over Matrix. matrix-nio is an optional extra, so it is imported late."""

from deskhand_tools.core.feature import Feature

MATRIX = "matrix"  # The kind of its accounts.

FEATURE = Feature(
    "messages",
    tools=f"{__name__}.tools:TOOLS",
    operations=f"{__name__}.operations:OPERATIONS",
    account_providers=f"{__name__}.provider:PROVIDERS",
    channels=f"{__name__}.channel:CHANNELS",
    exporters=f"{__name__}.exporting:EXPORTERS",
)

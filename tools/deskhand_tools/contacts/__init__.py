"""The contacts."""

from deskhand_tools.core.feature import Feature

FEATURE = Feature("contacts", tools=f"{__name__}.tools:TOOLS")

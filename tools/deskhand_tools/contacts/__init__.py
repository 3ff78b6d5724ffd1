"""The contacts."""

from deskhand_tools.feature import Feature

FEATURE = Feature("contacts", tools=f"{__name__}.tools:TOOLS")

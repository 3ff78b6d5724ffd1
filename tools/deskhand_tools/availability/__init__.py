"""When other people are free. It is a feature of its own, since few servers can tell."""

from deskhand_tools.core.feature import Feature

FEATURE = Feature("availability", tools=f"{__name__}.tools:TOOLS")

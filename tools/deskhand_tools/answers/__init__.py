"""Answers that belong to no one store: the briefing, the time and date, and what Deskhand does."""

from deskhand_tools.core.feature import Feature

FEATURE = Feature("answers", tools=f"{__name__}.tools:TOOLS")

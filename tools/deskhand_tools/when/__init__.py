"""English time phrases: days, times, ranges, lengths, repeats and shifts."""

from deskhand_tools.when.values import Kind, Lean, PhraseError, Relative, Setting, Span, When

__all__ = ["Kind", "Lean", "PhraseError", "Relative", "Setting", "Span", "When"]

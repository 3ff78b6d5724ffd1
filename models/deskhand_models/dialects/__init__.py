"""Each model family's way of writing tools, calls and results."""

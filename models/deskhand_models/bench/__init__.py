"""Timing a model: fixed replies played through our engine, and through its peers."""

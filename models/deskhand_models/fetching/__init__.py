"""Bringing a model from the hub to the disk."""

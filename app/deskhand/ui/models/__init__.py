"""Choosing, fetching and removing models."""

"""Dictating into a request field."""

"""Deskhand: the assistant, its window and its command line."""

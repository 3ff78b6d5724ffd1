"""Signing in to a homeserver and talking to it."""

"""Instant messages over Matrix. matrix-nio is an optional extra, so it is imported late."""

"""Instant messages over Matrix. Only `keys` and `vault` import matrix-nio, an optional extra."""

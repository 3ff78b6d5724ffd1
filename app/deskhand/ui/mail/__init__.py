"""The Mail page and the composer."""

"""Fetching, moving and filing mail on an IMAP server."""

"""Importing and exporting mailboxes."""

"""Connecting all that an email address has: mail, calendars with tasks, and contacts."""

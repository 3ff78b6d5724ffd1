"""Calendars on servers: what `deskhand_tools.dav` needs to sync events, and .ics subscriptions."""

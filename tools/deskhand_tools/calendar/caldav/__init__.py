"""Calendars on servers: CalDAV accounts and .ics subscriptions.

The *copy* is a server calendar's events in the database. An *upload* is an approved write that
the server does not have yet; nothing else is ever sent. An event's *base* is the server's version
that the copy was last in step with, and an upload may replace that version only.
"""

"""Syncing with CalDAV and CardDAV servers, for every kind of item: events, tasks and contacts.

A *collection* is a calendar, a task list or an address book, and its *copy* is its items in the
database. An *upload* is an approved write that the server does not have yet; nothing else is ever
sent. An item's *base* is the server's version that the copy was last in step with, and an upload
may replace that version only.
"""

"""Contacts on CardDAV servers: what `deskhand_tools.dav` needs to sync them."""

"""Tables: sync."""

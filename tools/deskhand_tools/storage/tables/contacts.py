"""Tables: contacts."""

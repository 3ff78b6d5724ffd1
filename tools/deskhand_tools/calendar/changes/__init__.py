"""Adding, changing and deleting events."""

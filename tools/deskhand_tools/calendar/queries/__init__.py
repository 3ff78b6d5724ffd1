"""Finding events and free time."""

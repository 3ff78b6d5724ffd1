"""When repeating events happen, and editing a series."""

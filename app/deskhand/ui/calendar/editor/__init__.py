"""The event editor and its fields."""

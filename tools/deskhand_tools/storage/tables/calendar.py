"""Tables: calendar."""

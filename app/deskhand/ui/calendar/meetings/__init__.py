"""An event's details, and the parts for answering and joining a meeting."""

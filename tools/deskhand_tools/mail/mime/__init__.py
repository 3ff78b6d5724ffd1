"""Reading and writing messages in Internet format."""

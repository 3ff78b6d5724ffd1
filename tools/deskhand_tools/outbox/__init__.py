"""What was approved for sending, on any channel, and what became of it."""

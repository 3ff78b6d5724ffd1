"""From the parts of a phrase to a time or a repeat."""

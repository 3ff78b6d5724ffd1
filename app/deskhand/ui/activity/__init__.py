"""The Activity page: what waits for approval, and what has changed."""

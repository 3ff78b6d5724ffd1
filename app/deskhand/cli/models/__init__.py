"""Commands that fetch, choose, score and time models."""

"""Checking the model's calls and replies against the user's words."""

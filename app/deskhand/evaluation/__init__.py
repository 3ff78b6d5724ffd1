"""Scoring a model on scenarios, by the state that each one ends in."""

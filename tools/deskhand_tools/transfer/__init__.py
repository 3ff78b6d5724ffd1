"""Importing and exporting the files that people bring."""

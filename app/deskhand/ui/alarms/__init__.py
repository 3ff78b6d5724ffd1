"""The Alarms page."""

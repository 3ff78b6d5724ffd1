"""Making alarms heard and seen."""

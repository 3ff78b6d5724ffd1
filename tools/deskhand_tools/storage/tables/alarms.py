"""Tables: alarms."""

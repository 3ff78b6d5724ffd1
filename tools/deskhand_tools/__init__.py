"""What the assistant can do: calendar, alarms, mail, contacts and network."""

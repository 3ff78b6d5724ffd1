"""Reading and writing iCalendar text."""

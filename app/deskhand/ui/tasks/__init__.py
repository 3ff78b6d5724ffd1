"""The Tasks page, and the due tasks that show beside the agenda."""

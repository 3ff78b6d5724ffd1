"""The main window: its rail of pages, its status strip, and files dropped on it."""

"""The window, the quick box and the tray."""

"""What differs between desktops: shortcuts, start at login, sound and notifications."""

"""The system timer, which starts Deskhand for the next ring and wakes the computer for it."""

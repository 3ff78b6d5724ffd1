"""Speech to text, from a microphone or a file. No Qt."""

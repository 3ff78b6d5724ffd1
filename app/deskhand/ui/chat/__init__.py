"""The conversation with the assistant, in the window and in the quick box."""

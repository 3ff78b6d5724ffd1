"""The assistant: turns requests into tool calls, and checks them. No Qt."""

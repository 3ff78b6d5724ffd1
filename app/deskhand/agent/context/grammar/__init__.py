"""The calls that a model may write: real tools, shown ids, and values that can have a source."""

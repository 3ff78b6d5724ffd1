"""Expected failures. Each message is one line, written for the user."""


class ModelError(Exception):
    """A model could not be fetched, loaded or run."""


class ContextFullError(ModelError):
    """The prompt leaves no room for a reply."""


class StoppedError(Exception):
    """The user asked to stop."""

"""Expected failures. Each message is one line, written for the user."""


class ModelError(Exception):
    """A model could not be fetched, loaded or run."""


class ContextFullError(ModelError):
    """The prompt leaves no room for a reply."""


class HubRefusedError(ModelError):
    """The hub answered, and will not give out this model."""


class HubUnreachableError(ModelError):
    """The hub did not answer, or broke off. Trying again later may work."""


class StoppedError(Exception):
    """The user asked to stop."""

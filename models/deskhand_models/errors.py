"""Expected failures. Each message is one line, written for the user."""


class ModelError(Exception):
    """A model could not be fetched, loaded or run. `command_hint` is for the command line alone."""

    def __init__(self, message: str = "", *, command_hint: str = "") -> None:
        super().__init__(message)
        self.command_hint = command_hint

    def for_command_line(self) -> str:
        return f"{self} {self.command_hint}".strip()


class ContextFullError(ModelError):
    """The prompt leaves no room for a reply."""


class HubRefusedError(ModelError):
    """The hub answered, and will not give out this model."""


class HubUnreachableError(ModelError):
    """The hub did not answer, or broke off. Trying again later may work."""


class ServerError(ModelError):
    """A model server is set up wrongly, or will not take the request."""


class ServerKeyError(ServerError):
    """The server wants a key, or another one."""


class ServerUnavailableError(ServerError):
    """The server did not answer, is overloaded, or broke off. Trying again later may work."""


class ServerTimeoutError(ServerUnavailableError):
    """As its parent, but finding that out took a long wait."""


class StoppedError(Exception):
    """The user asked to stop."""

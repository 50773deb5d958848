class DutchbookError(Exception):
    """A failure that a person can act on. Its message is shown as it is, without a traceback."""

    def __str__(self) -> str:
        # Exception's own would copy a Message into plain text, and lose its code.
        return self.args[0] if len(self.args) == 1 and isinstance(self.args[0], str) else super().__str__()


class Refused(DutchbookError):
    """The request makes sense, but the desk's state or rules do not allow it now."""


class Forbidden(DutchbookError):
    """The actor's role does not allow it."""


class NotFound(DutchbookError):
    """There is no such thing, or it belongs to an agent that the actor may not see."""

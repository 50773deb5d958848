from agents.errors import DutchbookError


class Refused(DutchbookError):
    """The request makes sense, but the desk's state or rules do not allow it now."""


class Forbidden(DutchbookError):
    """The actor's role does not allow it."""


class NotFound(DutchbookError):
    """There is no such thing, or it belongs to an agent that the actor may not see."""

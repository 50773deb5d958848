class DutchbookError(Exception):
    """A failure that a person can act on. Its message is shown as it is, without a traceback."""

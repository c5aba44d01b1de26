"""The errors that reach a user as a message rather than a traceback."""


class LexbridgeError(Exception):
    """A fault that the user can mend. The message names the cause and the remedy."""

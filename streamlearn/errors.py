"""The errors that users are meant to see."""


class StreamlearnError(Exception):
    """Something the user can put right. The message names the cause, with no traceback needed."""


class InputError(StreamlearnError):
    """A sentence, tree or grammar that was refused."""

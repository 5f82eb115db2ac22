"""The error that users are meant to read."""


class CourtsideError(Exception):
    """A problem that the user can fix. The message names the file, the cause and the way out."""

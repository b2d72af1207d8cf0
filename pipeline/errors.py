"""The one error that is shown to users."""


class SegueError(Exception):
    """Something the user can mend. The message is one line that names the cause."""

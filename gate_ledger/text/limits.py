"""How large and how deep a line of a log may be."""

MAX_LINE = 64 * 2**20  # bytes, without the final LF
# Levels in a call's input, the only value that is stored with its structure. Other values are
# never walked, so their depth matters only where it exhausts the decoder's stack.
MAX_NESTING = 100


class TooDeepError(Exception):
    """A line is nested too deeply to read. See MAX_NESTING."""

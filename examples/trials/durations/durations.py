"""Durations as people write them."""


def parse_duration(text):
    """Returns the number of seconds: "90s" is 90."""
    return int(text.removesuffix("s"))

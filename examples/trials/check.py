"""Checks the durations.py in the working folder: `check.py short` or `check.py long`.

It lies outside the task's folder, so it is not in the agent's clone.
"""

import runpy
import sys

SECONDS = {"0s": 0, "45s": 45, "2m": 120, "1h": 3600, "1h30m": 5400, "2h5s": 7205}
MALFORMED = ["", "90", "h", "5x", "-5s", "30m1h", "1m1m"]


def is_refused(function, argument):
    try:
        function(argument)
    except ValueError:
        return True
    return False


def check_short(code):
    parse = code["parse_duration"]
    for text, seconds in (SECONDS | {"90s": 90}).items():
        assert parse(text) == seconds, text
    for text in MALFORMED:
        assert is_refused(parse, text), text


def check_long(code):
    check_short(code)
    for text, seconds in SECONDS.items():
        assert code["format_duration"](seconds) == text, seconds
    assert is_refused(code["format_duration"], -1)
    assert code["total"](["45m", "45m", "5s"]) == "1h30m5s"
    assert code["total"]([]) == "0s"


if __name__ == "__main__":
    {"short": check_short, "long": check_long}[sys.argv[1]](runpy.run_path("durations.py"))

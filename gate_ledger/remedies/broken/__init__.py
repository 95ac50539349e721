"""The forms of the kind `broken_gate`, one a file. A sign's key opens with its form's name."""

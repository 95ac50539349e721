"""One file or folder a command: its tables, its text and its charts.

`common/` and `advice/` are no commands, and hold what several of those share.
"""

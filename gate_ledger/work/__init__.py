"""The one history of a session's work: its edits, and its commits, pushes and merges.

Nothing outside this package recognises a push, or decides whether the work has changed.
"""

"""Recurring problems with the gates of a repository, and the changes that would end them.

While a session is derived, each kind notes its signs: where its problem occurred, and where it
could have. A question then counts the signs of a repository, and asks the kind for its words.
"""

"""Recurring problems with the gates of a repository, and the changes that would end them.

While a session is derived, each kind notes its `signs`: where its problem occurred, and where it
could have. `observing` keeps them as rows. When a question is asked, `counting` gathers the signs
of each problem into a `Case`, and asks the kind for its words.

The commonest kinds share one mechanism: the same failure in several sessions, and what worked after
it. `errors.signature` makes the key under which like failures meet, a sign's details say what
worked in its session, and `Case.tally` says how many sessions agree on that.
"""

"""What a reviewer wrote on a pull request."""

from msgspec import Struct

UNREAD_COMMENT = "A comment that was not read in full"  # a title that says nothing of the fault


class Comment(Struct, kw_only=True):
    """One comment, or a review's summary. A projection may have left out any field."""

    body: str = ""
    author: str | None = None  # a login
    path: str | None = None
    line: int | None = None
    state: str | None = None  # of a review, such as CHANGES_REQUESTED
    comment_id: int | None = None
    thread_id: str | None = None
    posted_at: str | None = None
    pull_request: int | None = None
    is_inline: bool = False  # it is about one place in the code
    is_folded: bool = False  # an inline comment that a bot put inside its summary
    is_reply: bool = False
    is_resolved: bool = False  # when it was first read
    is_resolved_later: bool = False
    is_authors: bool = False  # written by whoever opened the pull request
    key: str = ""  # the same in every session that reads it

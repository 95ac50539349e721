"""What each check decided, and why."""

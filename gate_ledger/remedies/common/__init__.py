"""What several kinds read from a session: blocks, runs, forms of commands and folders."""

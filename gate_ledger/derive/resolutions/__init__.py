"""How each failed run of tests or of a linter ended."""

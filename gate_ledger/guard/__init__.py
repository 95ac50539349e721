"""The live hooks. What an ordinary command reaches imports the standard library alone."""

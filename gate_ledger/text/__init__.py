"""Ways to search, split and compare text, which know nothing of logs or gates."""

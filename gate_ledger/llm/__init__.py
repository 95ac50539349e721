"""Ask a model for JSON that fits a schema."""

"""Tell a user more than the log does: options that work, and columns that could serve."""

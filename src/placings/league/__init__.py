"""The SQLite file of a running league."""

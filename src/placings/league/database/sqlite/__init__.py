"""A league in an SQLite file: its locks, its write-ahead log, and its errors."""

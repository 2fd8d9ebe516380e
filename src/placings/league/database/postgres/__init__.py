"""A league in PostgreSQL: its connections, its lock, and its errors."""

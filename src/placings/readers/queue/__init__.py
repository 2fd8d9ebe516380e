"""Read a matchmaking queue. `rows.py` is the way in."""

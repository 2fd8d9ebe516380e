"""Lobbies from a queue. `matchmake.py` is the way in."""

"""Cut a queue of tickets into lobbies. `search.py` is the way in."""

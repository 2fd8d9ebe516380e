"""The HTTP interface to a league. It needs the extra `serve`.

`server.py` starts it, and `app.py` puts it together. A request passes `gate.py`, `bodies.py` checks
it, and `routes.py` answers it. `access.py` lets many requests share the one league.
"""

"""What each match did to each of its players, as a replay of the league has it today.

A service has that in memory for the last matches. For the earlier ones, `stored.py` keeps it in the
league, from the first time that somebody asks. `pages.py` answers from both.
"""

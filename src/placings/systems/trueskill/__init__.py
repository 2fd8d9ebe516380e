"""TrueSkill: the factor graph of Herbrich, Minka and Graepel (2007), iterated until it settles.

`system.py` has the settings and the update, `chain.py` passes the messages between the teams,
`truncation.py` has the functions v and w, and `ties.py` treats tied teams alike.
"""

from placings.systems.trueskill.system import TrueSkill

__all__ = ["TrueSkill"]

"""hindsight: the model solved over the whole history, by expectation propagation.

The method is that of TrueSkill Through Time (Dangauthier et al., 2007). Its forward sweep is the
filter itself, which then also hears what later matches say.

- `system.py` has the system, and `engine.py` says when how much is solved.
- `messages.py` goes backwards through the matches, and `arrivals.py` through the newcomers.
- `sweeps.py` makes one sweep in either direction, and `halves.py` shares one between two threads.
- `solver.py` sweeps until the two directions agree, and `anderson.py` gets it there sooner.
"""

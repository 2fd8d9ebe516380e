"""hindsight: royale's model, solved over the whole history by expectation propagation.

The method is that of TrueSkill Through Time (Dangauthier et al., 2007): see docs/hindsight.md.

- `system.py` has the settings, and `engine.py` says when how much is solved.
- `steps.py` goes forwards through the matches, with the step of `newton.py` in each.
- `messages.py` goes backwards.
- `solver.py` repeats the two until they agree, and `anderson.py` gets it there sooner.
"""

from placings.systems.hindsight.system import Hindsight

__all__ = ["Hindsight"]

"""Our own model of skill, which learns from the log what kind of game it is rating.

`royale` filters it, and `hindsight` smooths it. docs/reference/model.md has the equations.

- `system.py` has the settings, and `steps.py` the two kernels, which join the parts below.
- `prior.py` and `newcomers.py` say what is believed before a match.
- `evidence.py` and `statistics.py` say what the match then tells, and `newton.py` makes it a step.
- `draws.py` says what a lead means where two sides can draw.
- `offsets.py` and `participation.py` add the further columns, from the arrays in `studio.py`.
- `model.py` hands the kernels their arrays, and `checks.py` checks a log's columns.
- `smoother/` has all that `hindsight` adds.
"""

from placings.systems.royale.smoother.system import Hindsight
from placings.systems.royale.system import Royale

__all__ = ["Hindsight", "Royale"]

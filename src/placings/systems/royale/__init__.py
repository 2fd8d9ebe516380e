"""royale: a Gaussian filter that learns from the log what kind of game it is rating.

The model is our own, and docs/royale.md has its equations. `hindsight` solves it in another way.

- `system.py` has the settings, and `steps.py` the filter, which joins the parts below.
- `prior.py` says what is believed before a match.
- `evidence.py` and `statistics.py` say what the match then tells.
- `offsets.py` and `participation.py` add the further columns of docs/studio.md, from the arrays in
  `studio.py`.
- `model.py` hands the kernels their arrays, and `checks.py` checks a log's columns.
"""

from placings.systems.royale.system import Royale

__all__ = ["Royale"]

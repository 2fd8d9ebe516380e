"""What every rating system is built on.

A system is its settings, two kernels (`lobby.py`) and a `Model`. `rater/` applies matches and soft
resets to ratings, by the compiled walk in `replay.py`. `Engine` runs a system over whole logs, and
`calibration/` chooses its settings.

- `spec.py` and `settings.py` say what a system declares, `validation.py` what is wrong with a
  user's, and `stored.py` how a file holds one.
- `model.py` has what it is beyond its kernels: the columns that it reads, how its ratings age and
  are reset, and how strengths become chances.
- `state.py` has what it knows, and `starting/` makes the state before any match.

Other packages run a system through `engine_of(system)`. In `hindsight` and `whr` a match also
changes earlier ratings, so theirs is a `RevisingEngine`. `hindsight` has `royale`'s kernels, and
takes a rater back to its start for each sweep. `whr` has a solver of its own, and uses the walk
only to backtest and to count draws.
"""

from placings.engine.engine import Engine, RevisingEngine, engine_of
from placings.engine.model import Model, model_of

__all__ = ["Engine", "Model", "RevisingEngine", "engine_of", "model_of"]

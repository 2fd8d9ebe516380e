"""What every rating system is built on.

A system is its settings, two kernels (`lobby.py`) and a `Model`. `rater/` applies matches and soft
resets to ratings, by the compiled walk in `replay.py`. `Engine` runs a system over whole logs, and
`calibration/` chooses its settings.
"""

from placings.engine.engine import Engine, RevisingEngine, engine_of
from placings.engine.model import Model, model_of

__all__ = ["Engine", "Model", "RevisingEngine", "engine_of", "model_of"]

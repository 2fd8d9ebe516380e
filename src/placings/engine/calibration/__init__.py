"""Choose a system's settings: `search.py` minimises, on a log that `sampling.py` may cut down."""

from placings.engine.calibration.calibration import calibrate

__all__ = ["calibrate"]

"""Files and frames in, a checked MatchLog out.

A format turns bytes into sheets (`formats`). Each sheet's header gives its layout (`layout`).
The rows are loaded and typed (`gathering`), then grouped into matches and checked (`assembly`).
"""

from placings.readers.reading import read

__all__ = ["read"]

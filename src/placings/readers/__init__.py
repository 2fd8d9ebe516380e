"""Files and frames in, a checked MatchLog out.

A format turns bytes into sheets (`formats`), and a header gives a layout (`understanding`).
The rows are loaded and typed (`gathering`), then grouped into matches and checked (`assembly`).
"""

from placings.readers.reading import read

__all__ = ["read"]

"""The ratings file: a ZIP of JSON, Parquet tables and NumPy arrays.

docs/reference/file-formats.md lists its members.
"""

from placings.ratings.saved.file import load, save, state_from_bytes, state_to_bytes

__all__ = ["load", "save", "state_from_bytes", "state_to_bytes"]

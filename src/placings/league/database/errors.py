"""What can go wrong with a league's store, of whichever kind."""

from placings.errors import PlacingsError


class StorageError(PlacingsError):
    """The league cannot be reached, read or written. `full` if the disk may have no room."""

    full = False


class DamageError(StorageError):
    """The league is not as it was written. `reason` says how that shows."""

    reason = ""


class UnsoundError(Exception):
    """One of our own checks has failed. The store makes a `DamageError` of it, with its cure."""

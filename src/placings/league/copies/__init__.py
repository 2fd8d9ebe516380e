"""Back a league up, and restore it."""

from placings.files import PathLike


def backup(league: PathLike, copy: PathLike) -> None:
    raise NotImplementedError


def restore(copy: PathLike, league: PathLike) -> None:
    raise NotImplementedError

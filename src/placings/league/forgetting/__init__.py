"""Erase a person from a league."""

from placings.files import PathLike


def forget(path: PathLike, player: str) -> None:
    raise NotImplementedError

"""Official lists, which stay as they were published."""

import polars as pl

from placings.files import PathLike
from placings.log.moments import Moment


def publish(path: PathLike, date: Moment | None) -> pl.DataFrame:
    raise NotImplementedError


def published(path: PathLike, date: Moment) -> pl.DataFrame:
    raise NotImplementedError

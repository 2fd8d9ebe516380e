"""What every page of one build shares."""

import json
from collections import namedtuple
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import groupby
from operator import attrgetter
from typing import Any

import polars as pl
from markupsafe import Markup

from placings.systems.ratings import Ratings
from placings.web.names import labels, printable, slug
from placings.web.pages import render
from placings.web.site.figures import Figures
from placings.web.site.folder import Write
from placings.web.site.lists import RatingList
from placings.web.site.results import player_results, team_results
from placings.web.site.rules import Rules


@dataclass(frozen=True, eq=False)
class Edition:
    """The ratings, lists and results behind one build of the site. Templates know it as `site`."""

    title: str
    rules: Rules
    ratings: Ratings
    current: RatingList
    year_ends: list[RatingList]
    write: Write

    @cached_property
    def people(self) -> pl.DataFrame:
        """`number player label slug country` for everyone with a page."""
        players = self.ratings._state.players.drop_nulls("player")
        country = printable(pl.col("country")) if "country" in players else pl.lit(None, pl.String)
        return players.select(
            "player",
            labels(players),
            slug=pl.Series([slug(player) for player in players["player"]], dtype=pl.String),
            country=country.fill_null(""),
        ).with_row_index("number")

    @cached_property
    def links(self) -> list[Markup]:
        """By number, a link to each player from a page one folder down."""
        link = Markup('<a href="../players/{}.html">{}</a>')
        named = [link.format(*row) for row in self.people.select("slug", "label").iter_rows()]
        return [*named, Markup('<i class="quiet">anonymous</i>')]

    @cached_property
    def history(self) -> pl.DataFrame:
        return self.ratings.history()

    @cached_property
    def teams(self) -> pl.DataFrame:
        return team_results(self.ratings.log)

    @cached_property
    def results(self) -> pl.DataFrame:
        return player_results(self.ratings, self.teams, self.history)

    @cached_property
    def figures(self) -> Figures:
        return Figures.to_suit(self.results)

    @cached_property
    def timed(self) -> bool:
        return self.ratings.log.timed

    @cached_property
    def two_sided(self) -> bool:
        """Whether every match is one side against another, so that it is won, drawn or lost."""
        return self.ratings.log.largest[0] <= 2

    @cached_property
    def solo(self) -> bool:
        return len(self.ratings.log.player) == self.ratings.log.teams.height

    @cached_property
    def has_deviations(self) -> bool:
        return self.current.table["deviation"].count() > 0

    def page(self, path: str, template: str, **values: Any) -> None:
        root = "../" * path.count("/")
        self.write(path, render(f"site/{template}", site=self, root=root, **values))

    def script(self, name: str, value: Any) -> None:
        """Write data for `load` in site.js. It is a script because a page on disk cannot fetch."""
        text = json.dumps(value, separators=(",", ":"))
        self.write(f"data/{name}.js", f'loaded("{name}",{text})\n')


def records(table: pl.DataFrame) -> Iterator[Any]:
    """The rows as named tuples, which templates read much faster than dictionaries."""
    return map(_record_type(tuple(table.columns))._make, table.iter_rows())


def grouped(table: pl.DataFrame, key: str, size: int) -> Iterator[list[Any]]:
    """For each value of `key` from 0 up to `size`, its rows in their order."""
    groups = groupby(records(table.sort(key, maintain_order=True)), attrgetter(key))
    found, rows = next(groups, (None, None))
    for value in range(size):
        if value == found and rows:
            yield list(rows)
            found, rows = next(groups, (None, None))
        else:
            yield []


@cache
def _record_type(columns: tuple[str, ...]) -> Any:
    return namedtuple("Row", columns)

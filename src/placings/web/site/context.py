"""What every page of a site shares."""

import hashlib
from collections import namedtuple
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby
from operator import attrgetter
from typing import Any, Generic, TypeVar

import numpy as np
import polars as pl
from markupsafe import Markup

from placings.engine import Model
from placings.kernels import Ints
from placings.log import MatchLog
from placings.log.league.rules import Tiers
from placings.log.names import is_listed
from placings.log.runs import items_in
from placings.ratings.answers.peaks import spans_years
from placings.ratings.answers.ranking import USUAL_MATCHES, Rules, rules_of
from placings.ratings.changes import reasons
from placings.ratings.changes.story import FORGOTTEN
from placings.ratings.ratings import Ratings, snapshot_of
from placings.ratings.snapshot import Snapshot
from placings.ratings.system import System
from placings.tournament.format import Format
from placings.web.names import labels, printable, slugs
from placings.web.pages import code_version
from placings.web.site.formatting import NumberFormat, escaped
from placings.web.site.tables.events import Events, described, events_of
from placings.web.site.tables.lists import Past, RatingList, context_lists, todays_list
from placings.web.site.tables.official import preferring_official, with_change
from placings.web.site.tables.results import Results, player_numbers

Part = TypeVar("Part")


@dataclass(frozen=True, eq=False)
class SiteContext:
    """The ratings, lists and results behind a site. Templates know it as `site`.

    A live site makes one after every result. So what follows from the fields takes a few quick
    passes over the log at most, and text is made only for the rows that a page shows.
    """

    title: str
    points: Format | None
    given: System  # before it learned from the log
    started: bool  # whether from starting ratings other than a league's
    ratings: Ratings
    results: Results
    past: Past
    official: list[RatingList]  # the earliest first
    follows_official: bool  # whether today's ratings can be set against the last of those
    edition: str | None = None  # what tells a live site's states apart
    serials: Ints | None = None  # on a live site, each match's number in its league
    # A large live site takes what needs a long study of the log from a slightly earlier state.
    earlier_study: "SiteContext | None" = None
    parts: dict[object, Any] = field(default_factory=dict, init=False)  # see `once_for_each_site`
    usual_matches = USUAL_MATCHES

    @property
    def studied(self) -> "SiteContext":
        """The site to ask for season tables, the backtest, and the standard of peaks."""
        return self.earlier_study or self

    @cached_property
    def current(self) -> RatingList:
        current = todays_list(self.ratings, self.past)
        if self.follows_official:
            return with_change(current, self.official[-1], self.former_names)
        return current

    @cached_property
    def year_ends(self) -> list[RatingList]:
        return preferring_official(self.past.year_ends, self.official)

    @cached_property
    def contexts(self) -> dict[tuple[str, str], RatingList]:
        return context_lists(self.ratings)

    @cached_property
    def log(self) -> MatchLog:
        return self.ratings.log

    @cached_property
    def snapshot(self) -> Snapshot:
        return snapshot_of(self.ratings)

    @cached_property
    def rules(self) -> Rules:
        """Those of today's list."""
        return rules_of(self.snapshot)

    @cached_property
    def model(self) -> Model:
        return self.snapshot.model

    @cached_property
    def online(self) -> bool:
        return self.model.online

    @cached_property
    def ages(self) -> bool:
        """Whether practice and fading form move a rating between matches."""
        return reasons.ages(self.model)

    @cached_property
    def drifts(self) -> bool:
        """Whether peaks are moved to today's scale."""
        return spans_years(self.snapshot)

    @cached_property
    def tiers(self) -> Tiers | None:
        return self.snapshot.tiers

    @cached_property
    def former_names(self) -> dict[str, str]:
        """The ids that a league has merged, and the player whom each now stands for."""
        return dict(self.log.about.get("former_names", {}))

    @cached_property
    def people(self) -> pl.DataFrame:
        """`number player label slug country alias listed` for everyone but the anonymous.

        `alias` is what else a search finds them by. The forgotten are not `listed`: they have no
        page, and so an empty `slug`.
        """
        former: dict[str, str] = {}
        for old, new in self.former_names.items():
            former[new] = f"{former.get(new, '')} {old}".strip()
        players = self.snapshot.state.players.drop_nulls("player")
        listed = is_listed(pl.col("player"))
        players = players.with_columns(pl.when(listed).then(pl.exclude("player")))
        country = printable(pl.col("country")) if "country" in players else pl.lit(None, pl.String)
        label = labels(players)
        own = pl.when(pl.col("player") != label).then("player")
        merged = pl.col("player").replace_strict(former, default=None, return_dtype=pl.String)
        return players.select(
            "player",
            label,
            slug=pl.when(listed).then(self._slugs(players["player"])).otherwise(pl.lit("")),
            country=country.fill_null(""),
            alias=pl.concat_str(own, merged, separator=" ", ignore_nulls=True),
            listed=listed,
        ).with_row_index("number")

    def _slugs(self, ids: pl.Series) -> pl.Series:
        """Each takes a call of Python, which a join with the earlier ones spares."""
        if self.earlier_study is None:
            return slugs(ids)
        earlier = self.earlier_study.people["player", "slug"]
        known = ids.to_frame().join(earlier, "player", "left", maintain_order="left")["slug"]
        new = known.is_null().arg_true()
        return known.scatter(new, slugs(ids[new]))

    @cached_property
    def links(self) -> "Links":
        """By number, a link to each player from a page one folder down."""
        link = pl.format('<a href="../players/{}.html">{}</a>', "slug", escaped(pl.col("label")))
        forgotten, *others = (f'<i class="quiet">{n}</i>' for n in (FORGOTTEN, "anonymous", "bot"))
        named = self.people.select(pl.when("listed").then(link).otherwise(pl.lit(forgotten)))
        return Links(pl.concat([named.to_series(), pl.Series(others)], rechunk=True))

    @cached_property
    def number(self) -> Ints:
        """For each row of the log, its player's number in `links`."""
        return player_numbers(self.snapshot)

    @cached_property
    def match_sizes(self) -> Ints:
        return np.diff(self._match_start)

    @cached_property
    def events(self) -> Events:
        return events_of(self.log.matches, self.match_sizes, self.log.timezone, self.two_sided)

    @cached_property
    def numbers(self) -> NumberFormat:
        study = self.earlier_study
        return study.numbers if study else NumberFormat.to_suit(self.results.rows)

    @cached_property
    def _match_start(self) -> Ints:
        return np.asarray(self.log.row_start[self.log.team_start])

    def matches(self, numbers: Ints) -> pl.DataFrame:
        """What `described` says of some matches."""
        return described(self.log, self.events, numbers)

    def rows_of_matches(self, numbers: Ints) -> Ints:
        return items_in(self._match_start, numbers)

    def rows_of_players(self, players: range) -> Ints:
        return np.flatnonzero((self.number >= players.start) & (self.number < players.stop))

    def results_in(self, rows: Ints) -> pl.DataFrame:
        """Some of `results.rows` with their `number`, and with each `change` as it is printed."""
        return self.results.rows[rows].with_columns(
            number=self.number[rows], change=self.numbers.step("previous", "running")
        )

    def moves_of(self, players: range) -> pl.DataFrame:
        """Some players' rows of `results.between`, with their `number`."""
        return self.numbered(self.results.between, players)

    def numbered(self, table: pl.DataFrame, players: range) -> pl.DataFrame:
        """The rows of `table` whose `player` is among `players`, with their `number`."""
        people = self.people["player", "number"][players.start : players.stop]
        return table.join(people, on="player", maintain_order="left")

    @cached_property
    def statistics(self) -> list[str]:
        """The results, other than the place, that the system rates and the log has."""
        return reasons.rated_statistics(self.model, self.log)

    @cached_property
    def evidence(self) -> str:
        """In words, the statistics that tell how well somebody played."""
        return reasons.evidence(self.model, self.log)

    @cached_property
    def played(self) -> str | None:
        return getattr(self.ratings.system, "played", None)

    @cached_property
    def quit(self) -> str | None:
        return getattr(self.ratings.system, "quit", None)

    def columns(self, kind: str) -> list[str]:
        """Those that the system was given as `context`, `group` or `bots`."""
        return [column.name for column in self.model.offset_columns if column.kind == kind]

    @cached_property
    def timed(self) -> bool:
        return self.log.timed

    @cached_property
    def two_sided(self) -> bool:
        """Whether every match is one side against another, so that it is won, drawn or lost."""
        return self.log.largest[0] <= 2

    @cached_property
    def solo(self) -> bool:
        return len(self.log.player) == self.log.teams.height

    @cached_property
    def has_deviations(self) -> bool:
        return self.current.table["deviation"].count() > 0

    @cached_property
    def version(self) -> str:
        """A digest of what the site is made from, by which a browser tells old files from new."""
        if self.edition:
            return self.edition
        log = self.log
        tables = log.matches, log.teams, log.rows, self.people, self.current.table
        official = [listed.table for listed in self.official]
        made: list[object] = [
            self.title,
            self.rules,
            self.points,
            self.ratings.system,
            log.timezone,
        ]
        for table in (*tables, self.results.rows, pl.DataFrame(self.number), *official):
            made.append(table.with_row_index(" ").hash_rows().sum() if table.width else 0)
        return hashlib.sha256(repr([*made, code_version()]).encode()).hexdigest()[:12]


class Links:
    """HTML by player's number, for a template or for a whole column."""

    def __init__(self, html: pl.Series) -> None:
        self.html = html

    def __getitem__(self, number: int) -> Markup:
        return Markup(self.html.item(number))


class once_for_each_site(Generic[Part]):
    """As `cached_property`, for a part of a site that another module makes."""

    def __init__(self, make: Callable[[SiteContext], Part]) -> None:
        self._make = make

    def __call__(self, site: SiteContext) -> Part:
        if not self.is_made(site):
            site.parts[self] = self._make(site)
        part: Part = site.parts[self]
        return part

    def is_made(self, site: SiteContext) -> bool:
        return self in site.parts


def records(table: pl.DataFrame) -> Iterator[Any]:
    """The rows as named tuples, which templates read much faster than dictionaries."""
    row: Any = namedtuple("row", table.columns)  # type: ignore[misc]
    return map(row._make, table.iter_rows())


def batches(slugs: pl.Series, wanted: str | None, size: int) -> list[range]:
    """The numbers of all the pages with `slugs`, so many at a time; or of the `wanted` alone."""
    if wanted is not None:
        return [range(number, number + 1) for number in (slugs == wanted).arg_true()]
    every = range(len(slugs))
    return [every[first : first + size] for first in every[::size]]


def grouped(table: pl.DataFrame, key: str, values: range) -> Iterator[list[Any]]:
    """For each of `values`, which are all that `key` has, its rows in their order."""
    groups = groupby(records(table.sort(key, maintain_order=True)), attrgetter(key))
    found, rows = next(groups, (None, None))
    for value in values:
        if value == found and rows:
            yield list(rows)
            found, rows = next(groups, (None, None))
        else:
            yield []

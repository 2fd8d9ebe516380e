"""What every page of one build shares."""

import hashlib
import json
from collections import namedtuple
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby
from operator import attrgetter
from typing import Any

import polars as pl
from markupsafe import Markup

from placings.engine import Model
from placings.log import MatchLog
from placings.log.league.rules import Tiers
from placings.log.moments import DAY
from placings.log.names import is_listed
from placings.ratings.answers.peaks import counted_history, spans_years, standard_of
from placings.ratings.answers.ranking import USUAL_MATCHES, Rules, rules_of
from placings.ratings.changes import reasons
from placings.ratings.changes.story import FORGOTTEN
from placings.ratings.ratings import Ratings, snapshot_of
from placings.ratings.snapshot import Snapshot
from placings.tournament.format import Format
from placings.web.names import labels, printable, slug
from placings.web.pages import render
from placings.web.site.events import match_events
from placings.web.site.folder import Write
from placings.web.site.formatting import NumberFormat
from placings.web.site.lists import RatingList
from placings.web.site.results import player_results, team_results

ASSETS = ("site.css", "pages.css", "site.js", "list.js", "chart.js", "compare.js")


@dataclass(frozen=True, eq=False)
class SiteContext:
    """The ratings, lists and results behind one build of the site. Templates know it as `site`."""

    title: str
    points: Format | None
    ratings: Ratings
    current: RatingList
    year_ends: list[RatingList]
    official: list[RatingList]  # the earliest first
    contexts: dict[tuple[str, str], RatingList]
    write: Write
    pages: list[str] = field(default_factory=list)  # those written so far
    usual_matches = USUAL_MATCHES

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
        slugs = pl.Series([slug(player) for player in players["player"]], dtype=pl.String)
        country = printable(pl.col("country")) if "country" in players else pl.lit(None, pl.String)
        own = pl.when(pl.col("player") != labels(players)).then("player")
        merged = pl.col("player").replace_strict(former, default=None, return_dtype=pl.String)
        return players.select(
            "player",
            labels(players),
            slug=pl.when(listed).then(slugs).otherwise(pl.lit("")),
            country=country.fill_null(""),
            alias=pl.concat_str(own, merged, separator=" ", ignore_nulls=True),
            listed=listed,
        ).with_row_index("number")

    @cached_property
    def links(self) -> list[Markup]:
        """By number, a link to each player from a page one folder down."""
        link = Markup('<a href="../players/{}.html">{}</a>')
        nameless = Markup('<i class="quiet">{}</i>')
        named = [
            link.format(page, label) if page else nameless.format(FORGOTTEN)
            for page, label in self.people.select("slug", "label").iter_rows()
        ]
        return [*named, nameless.format("anonymous"), nameless.format("bot")]

    @cached_property
    def matches(self) -> pl.DataFrame:
        return match_events(self.log)

    @cached_property
    def teams(self) -> pl.DataFrame:
        return team_results(self.log)

    @cached_property
    def _exact(self) -> pl.DataFrame:
        return player_results(self.ratings, self.teams)

    @cached_property
    def numbers(self) -> NumberFormat:
        return NumberFormat.to_suit(self._exact)

    @cached_property
    def results(self) -> pl.DataFrame:
        """`player_results`, with each `change` as it is printed."""
        return self._exact.with_columns(change=self.numbers.step("previous", "running"))

    @cached_property
    def peaks(self) -> pl.DataFrame:
        """`number rating deviation time`, highest first. A lucky start is no peak."""
        pool = self.snapshot.state.pool
        carried_over = pl.Series((self.snapshot.matches - pool["matches"])[: self.people.height])
        with_page = self.people.filter("listed")["number"]
        held = self.results.select("number", "rating", "deviation", "time")
        held = held.filter(pl.col("number").is_in(with_page.implode()))
        played = held.select(pl.int_range(1, pl.len() + 1).over("number")).to_series()
        figures = held["rating"], held["deviation"], played + carried_over[held["number"]]
        held = held.filter(~self.rules.provisional(*(each.to_numpy() for each in figures)))
        if self.drifts:  # within one year there is nothing to shift, and no history to go through
            days = held["time"].dt.epoch("us") / DAY if self.log.timed else held["time"] - 1
            shift = standard_of(counted_history(self.snapshot), self.log).shift(days.to_numpy())
            held = held.with_columns(pl.col("rating") + pl.Series(shift))
        best = held.sort("rating", descending=True, maintain_order=True)
        return best.unique("number", keep="first", maintain_order=True)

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
        log, made = self.log, [render(f"site/assets/{name}") for name in ASSETS]
        tables = (log.matches, log.teams, log.rows, self.people, self.current.table, self.results)
        official = [listed.table for listed in self.official]
        made += [str(table.hash_rows().sum()) for table in (*tables, *official) if table.width]
        made += map(str, (self.title, self.rules, self.points, self.ratings.system, log.timezone))
        return hashlib.sha256("".join(made).encode(errors="replace")).hexdigest()[:8]

    def page(self, path: str, template: str, **values: Any) -> None:
        root = "../" * path.count("/")
        self.write(path, render(f"site/{template}", site=self, root=root, path=path, **values))
        self.pages.append(path)

    def script(self, name: str, value: Any) -> None:
        """Write data for `load` in site.js. It is a script because a page on disk cannot fetch."""
        text = json.dumps(value, separators=(",", ":"))
        self.write(f"data/{name}.js", f'loaded("{name}",{text})\n')


def records(table: pl.DataFrame) -> Iterator[Any]:
    """The rows as named tuples, which templates read much faster than dictionaries."""
    row: Any = namedtuple("row", table.columns)  # type: ignore[misc]
    return map(row._make, table.iter_rows())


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

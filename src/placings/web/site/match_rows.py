"""Each player's matches and the moves between them, as the rows of their table.

They are most of a site, so they are written a column at a time, and not by a template.
"""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import polars as pl
from markupsafe import escape

from placings.engine.columns import required
from placings.kernels import Ints
from placings.log.runs import items_in
from placings.ratings.changes.between import worth_a_row
from placings.ratings.changes.figures import percent
from placings.ratings.changes.reasons import Reasons
from placings.ratings.changes.sides import other_team, sides
from placings.web.site import formatting
from placings.web.site.context import SiteContext
from placings.web.site.formatting import coloured, escaped


class Column(NamedTuple):
    heading: str
    html: pl.Expr
    classes: str = ""  # with `extra`, a phone shows it in small print below the others,
    label: str = ""  # after this word


class MatchRows:
    """The columns that suit a site, and any player's rows."""

    def __init__(self, site: SiteContext) -> None:
        log, self._site = site.log, site
        self._sides, self.reasons = sides(log), Reasons(site.snapshot)
        self._forecast = site.results.rows["expected"].count() > 0
        self.expected = self._forecast and not site.two_sided
        self.sides = "side" in self._sides and "komi" not in self._sides
        scores = site.two_sided and site.results.rows["score"].count() > 0
        statistics = [name for name in site.statistics if name != "score" or not scores]
        names = [*site.columns("context"), *site.columns("group"), *statistics]
        self._details = {name: required(log, name) for name in names}
        self.columns = list(self._columns())

    def by_player(
        self, players: range, results: pl.DataFrame
    ) -> Iterator[tuple[list[str], pl.Series]]:
        """For each of `players`, their rows as HTML and the date of each, the latest first."""
        own = results.sort("number", maintain_order=True)
        rows = pl.concat([self._between(players), self._matches(own)], how="vertical_relaxed")
        rows = rows.reverse().sort("number", -pl.col("match"), maintain_order=True)
        html, starts = rows["html"].to_list(), np.arange(players.start, players.stop + 1)
        for begin, end in pairwise(np.searchsorted(rows["number"], starts).tolist()):
            yield html[begin:end], rows["date"][begin:end]

    def _columns(self) -> Iterator[Column]:
        site, figures = self._site, self._site.numbers
        link = pl.format('<a href="../events/{}.html#{}">{}</a>', "slug", "anchor", "date")
        yield Column("Date" if site.timed else "Match", link, "text date")
        if site.events.table["named"].any():
            title = escaped(pl.when("named").then("title"))
            same = (title == title.shift(-1)) & (pl.col("number") == pl.col("number").shift(-1))
            again = pl.when(same).then(pl.format('<span class="same">{}</span>', title))
            yield Column("Event", again.otherwise(title), "text extra")
        if "round" in site.log.matches and site.log.matches["round"].count():
            yield Column("Round", escaped(pl.col("round")), "text extra", "round")
        if "side" in self._sides:
            yield Column("Side", pl.col("side"), "text extra")
        if "terms" in self._sides:
            yield Column("Handicap", pl.col("terms"), "text extra")
        yield from self._result()
        if self.expected:
            to_win = _percent("win") + " to win"
            place = formatting.fixed(pl.col("expected"), 1)
            yield Column("Expected", pl.coalesce(to_win, place), "extra", "expected")
        for index, name in enumerate(self._details):
            yield Column(name[:1].upper() + name[1:], pl.col(f"detail {index}"), "extra", name)
        if not site.solo:
            yield Column("With", pl.col("mates"), "text extra", "with")
        if self._forecast and site.two_sided:
            draw = " <small>draw " + _percent("draw") + "</small>"
            chances = pl.concat_str(_percent("win"), draw, ignore_nulls=True)
            yield Column("Win chance", chances, "extra", "win chance")
        # On a phone, an opponent's name takes the room of the rating.
        below = "extra" * (site.two_sided and site.solo)
        yield Column("Rating", figures.rated(), below if site.online else "extra", "rating")
        if not site.online:
            yield Column("Running", figures.rating("running"), below, "running")
        yield Column("Change", coloured(figures.change()))

    def _result(self) -> Iterator[Column]:
        site = self._site
        if not site.two_sided:
            place = formatting.place()
            place = pl.when("won").then(pl.format("<b>{}</b>", place)).otherwise(place)
            yield Column("Place", pl.format("{} <small>of {}</small>", place, "teams"), "place")
            return
        word = pl.when("won").then(pl.lit("<b>Won</b>")).when("drew").then(pl.lit("Drew"))
        score = pl.format(" {}–{}", formatting.score(), formatting.score("against"))
        yield Column("Result", word.otherwise(pl.lit("Lost")) + score.fill_null(""), "text result")
        if site.solo:
            rated = pl.format("{} <small>{}</small>", "others", site.numbers.rating("their_rating"))
            yield Column("Against", rated, "text against")
        else:
            yield Column("Against", pl.col("others"), "text extra", "against")

    def _matches(self, results: pl.DataFrame) -> pl.DataFrame:
        site, log, match = self._site, self._site.log, results["match"].to_numpy()
        team, more = results["team"].to_numpy(), dict[str, pl.Expr | pl.Series]()
        if site.two_sided:
            other = other_team(log, match, team)
            theirs = site.results.rows["score", "rating"][log.row_start[other]]
            more |= {"against": theirs["score"], "their_rating": theirs["rating"]}
            more["others"] = self._names(other, results["row"])
        if not site.solo:
            more["mates"] = self._names(team, results["row"])
        more |= {side.name: side[team] for side in self._sides}
        for index, column in enumerate(self._details.values()):
            more[f"detail {index}"] = formatting.cell(column[results["row"]])
        distinct, each = np.unique(match, return_inverse=True)
        about = site.matches(distinct)["date", "title", "named", "slug", "anchor", "round"][each]
        cells = [_cell(column) for column in self.columns]
        more["why"] = self.reasons.of(results, site.numbers.change_decimals)
        why = self._reason(escaped(pl.col("why"))).fill_null("")
        html = pl.concat_str(pl.lit("<tr>"), *cells, pl.lit("</tr>"), why)
        return results.with_columns(*about, **more).select("number", "match", "date", html=html)

    def _names(self, teams: Ints, own: pl.Series) -> pl.Series:
        """For each of `teams`, links to its players, but for the one in the `own` row."""
        site, row_start = self._site, self._site.log.row_start
        rows, sizes = items_in(row_start, teams), row_start[teams + 1] - row_start[teams]
        seats = pl.DataFrame({"seat": rows, "own": own.to_numpy().repeat(sizes)})
        links = site.links.html[site.number[rows]]
        names = pl.col("link").filter(pl.col("seat") != pl.col("own")).str.join(", ")
        return (
            seats.with_columns(link=links).group_by("own", maintain_order=True).agg(names)["link"]
        )

    def _reason(self, text: pl.Expr) -> pl.Expr:
        return pl.format(f'<tr class="why"><td colspan="{len(self.columns)}">{{}}</td></tr>', text)

    def _between(self, players: range) -> pl.DataFrame:
        site = self._site
        moves = worth_a_row(site.moves_of(players), site.numbers.change_decimals)
        date = formatting.when("time", site.log).alias("date")
        row = pl.format(
            '<tr class="reset"><td class="text date">{}</td><td class="text against" colspan="{}">'
            "{}</td><td>{}</td><td>{}</td></tr>",
            *(date, pl.lit(len(self.columns) - 3), escaped(pl.col("what"))),
            *(site.numbers.rated("running"), coloured(site.numbers.change())),
        )
        moves = moves.with_columns(change=site.numbers.step("previous", "running"))
        return moves.select("number", "match", date, html=row + self._reason(pl.col("why")))


def _percent(column: str) -> pl.Expr:
    return percent(pl.col(column)).str.replace("<", "&lt;", literal=True)


def _cell(column: Column) -> pl.Expr:
    tag = "<td" + f' class="{column.classes}"' * bool(column.classes)
    tag += f' data-k="{escape(column.label)}"' * bool(column.label and "extra" in column.classes)
    return pl.concat_str(pl.lit(tag + ">"), column.html, pl.lit("</td>"), ignore_nulls=True)

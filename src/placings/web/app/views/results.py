"""Single results: the latest ones, and what one of them changed."""

from datetime import datetime
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

import numpy as np
import polars as pl

from placings.errors import in_words, some
from placings.league import index
from placings.league.database import transaction
from placings.league.stored_results import StoredResult, stored_results
from placings.log.match import Match
from placings.web.app.live.edition import Edition
from placings.web.app.views.game import LOW_SCORE
from placings.web.app.views.roster import labels_by_id
from placings.web.site import formatting
from placings.web.site.pages.players import match_rows_of

PAGE = 30  # results
_NAMED = 3  # players of a side, in a line


class Told(NamedTuple):
    """A result as pages show it."""

    stored: StoredResult
    labels: dict[str, str]  # by id
    winners: str  # or the first of two sides that drew
    rest: str  # of the sentence that begins with them
    when: str
    by: str | None  # who entered it, if somebody did


def latest_results(edition: Edition, before: int) -> list[Told]:
    with transaction(edition.path) as database:
        serials = index.last_serials(database, PAGE, before)
        return _told(edition, stored_results(database, edition.ledger, serials))


def one_result(edition: Edition, serial: int) -> Told | None:
    with transaction(edition.path) as database:
        return next(iter(_told(edition, stored_results(database, edition.ledger, [serial]))), None)


def changes_in(edition: Edition, serial: int) -> dict[str, Any] | None:
    """The `players` of a match that counts, with their changes; and the `event` that it is in."""
    site, found = edition.site, np.flatnonzero(edition.serials == serial)
    if not len(found):
        return None
    results = site.results_in(site.rows_of_matches(found))
    ids = site.people["player"].extend_constant(None, 2)[results["number"]]
    ranks = site.current.table.filter(pl.col("player").is_in(ids.implode()))["player", "rank"]
    players = (
        results.with_columns(
            player=ids,
            link=site.links.html[results["number"]],
            why=match_rows_of(site).reasons.of(results, site.numbers.change_decimals),
        )
        .join(ranks, on="player", how="left")
        .sort("place", "team", "row")
        .select(
            *("link", "rank", "why"),
            opens_team=pl.col("team").is_first_distinct(),
            is_new=pl.col("played") == 1,
            place=formatting.place(),
            rating=site.numbers.rated(),
            change=formatting.coloured(site.numbers.change()),
        )
    )
    return {"players": players.to_dicts(), "event": site.matches(found).row(0, named=True)}


def _told(edition: Edition, results: list[StoredResult]) -> list[Told]:
    ids = [name for each in results for name in (*each.match.players, each.entered_by or "")]
    labels = labels_by_id(edition, ids)
    return [
        Told(
            each,
            {name: labels[name] for name in each.match.players},
            *sentence(each.match, labels),
            when=when(each.match.time, edition.ledger.timezone),
            by=_entered_by(each, labels),
        )
        for each in results
    ]


def _entered_by(result: StoredResult, labels: dict[str, str]) -> str | None:
    if result.entered_at is None:
        return None
    return labels[result.entered_by] if result.entered_by else "the keeper"


def sentence(match: Match, labels: dict[str, str]) -> tuple[str, str]:
    """Its winners, and the rest of a sentence that begins with them."""

    def side(team: range) -> str:
        names = [labels[match.players[row]] for row in team]
        return in_words(names) if len(names) <= _NAMED else some(names, _NAMED)

    order = finishing_order(match)
    (best, first), (next_best, second) = order[:2]
    if len(order) > 2:
        verb = "tied for first with" if best == next_best else "won ahead of"
        return side(first), f"{verb} {side(second)}, in a field of {len(order):,}"
    rest = f"{'drew with' if best == next_best else 'beat'} {side(second)}"
    if scores := team_scores(match):
        by_team = dict(zip(match.teams(), scores, strict=True))
        rest += f", {by_team[first]}–{by_team[second]}"
    return side(first), rest


def finishing_order(match: Match) -> list[tuple[float, range]]:
    """Each team's rank and rows, the best first."""
    return sorted(zip(match.ranks, match.teams(), strict=True), key=lambda pair: pair[0])


def team_scores(match: Match) -> list[str] | None:
    """Each team's, if all have one that all their members share."""
    columns = [match.columns[name] for name in ("score", LOW_SCORE) if name in match.columns]
    scores = next((each for each in columns if each[0] is not None), [None] * len(match.players))
    shared = [{scores[row] for row in team} for team in match.teams()]
    if any(len(each) > 1 or None in each for each in shared):
        return None
    return [str(each.pop()).removesuffix(".0") for each in shared]


def when(time: datetime | None, timezone: str) -> str:
    if time is None:
        return ""
    local = time.astimezone(ZoneInfo(timezone))
    return f"{local.day} {local:%b %Y, %H:%M}".removesuffix(", 00:00")

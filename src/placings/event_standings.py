"""`standings`: an event's table and chances, joined with its page, which is a layer above them."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import NamedTuple

import polars as pl

from placings import checks
from placings.errors import PlacingsError
from placings.files import PathLike, check_writable
from placings.jobs import workers
from placings.log import MatchLog
from placings.log.match_log import check_log
from placings.ratings.rosters import as_row, checked_rosters
from placings.ratings.system import System
from placings.systems.registry import system_for
from placings.tournament.fields.field import NamedTeams
from placings.tournament.fields.fitted import Roster
from placings.tournament.format import Format, as_format
from placings.tournament.outlook.asking import standings_of
from placings.tournament.outlook.chances import Chances, Playing, chances_of
from placings.tournament.outlook.reading_out import with_chances
from placings.tournament.outlook.standing import Question, Standing
from placings.tournament.runs import MAX_RUNS


def standings(
    format: Format | PathLike,
    log: MatchLog,
    *,
    event: str | None = None,
    after: int | None = None,
    games: int | None = None,
    system: System | str | None = None,
    runs: int = 10_000,
    seed: int = 0,
    threads: int | None = None,
    cluster: str | None = None,
    stage: str | int | None = None,
    teams: NamedTeams | None = None,
    season: str | int | None = None,
    division: str | int | None = None,
    report: PathLike | None = None,
) -> pl.DataFrame:
    """The table of a played event or season: `rank team points games wins kills`, and more.

    Until it is over, `title` is each team's chance of it, and `reach_NAME` its chance to play in
    each later stage. They come from ratings that know no later match. A season has chances if its
    games have two sides.

    Args:
        format: A `Format`, a preset's name or the path of a TOML file.
        log: The event's matches, and any earlier ones, from which its teams are rated.
        event: An event's name, or else a day. By default the log's last; under a round robin such
            as `football`, its last season.
        after: Count only the event's first so many matches. 0 is before the first game.
        games: In place of the format's number of games, in every stage. Games that were played
            after a match point was won count up to it.
        system: What rates the teams. By default a league's own system, or the default one.
        runs: How many times to play the rest of the event.
        seed: The same seed gives the same chances.
        threads: How many to use. By default one for each core.
        cluster: The address of a Dask scheduler, to run there instead.
        stage: Give only this stage's table, by its name or number.
        teams: The event's teams in the order of their seeds, as lists of players or a dict of
            them by name. With `after=0`, `event` may then be one that is not in the log yet.
        season: Give this season's table, of all its games; with `event`, that event of it. In a
            log that names no seasons, a year.
        division: Only this division. Without it, a season's table has a column `division`.
        report: Also write a page for the fans to this file. It works offline.
    """
    asked = Question(event, season, division, after, games, stage, listed_teams(teams))
    outlooks = outlooks_of(format, log, asked, system, runs, seed, threads, cluster, report)
    return stacked(outlooks, with_chances, division)


class Outlook(NamedTuple):
    standing: Standing
    chances: Chances | None


def outlooks_of(
    format: Format | PathLike,
    log: MatchLog,
    asked: Question,
    system: System | str | None,
    runs: int,
    seed: int,
    threads: int | None,
    cluster: str | None,
    report: PathLike | None,
) -> list[Outlook]:
    """The work of `standings`: one outlook, or one for each division of a season."""
    check_log(log, "standings")
    runs, seed = checks.whole("runs", runs, 1, MAX_RUNS), checks.seed(seed)
    rater = None if system is None else system_for(log, system)
    if report is not None:
        check_writable(Path(report))
    found = standings_of(as_format(format), log, asked)
    if report is not None and len(found) > 1:
        divisions = " or ".join(repr(each.division) for each in found)
        raise PlacingsError(f"A page is for one division. Give --division {divisions}.")
    with workers(threads, cluster) as executor:
        playing = Playing(rater, runs, seed, executor)
        outlooks = [Outlook(each, chances_of(each, playing)) for each in found]
        if report is not None:
            from placings.web.fans.page import write_fans_page

            write_fans_page(report, *outlooks[0], playing)
    return outlooks


def stacked(
    outlooks: list[Outlook],
    table_of: Callable[[Standing, Chances | None], pl.DataFrame],
    division: object,
) -> pl.DataFrame:
    """Their tables as one. Unless one `division` was asked for, a season's has a column for it."""
    if division is not None or all(each.standing.division is None for each in outlooks):
        return table_of(*outlooks[0])
    named = [
        table_of(*each).select(pl.lit(each.standing.division, pl.String).alias("division"), "*")
        for each in outlooks
    ]
    return pl.concat(named, how="diagonal_relaxed").with_columns(pl.col("^penalty$").fill_null(0))


def listed_teams(teams: NamedTeams | None) -> dict[str, Roster]:
    if teams is None:
        return {}
    named = isinstance(teams, Mapping)
    rosters = checked_rosters([*teams.values()] if isinstance(teams, Mapping) else teams)
    return dict(zip(map(str, teams) if named else map(as_row, rosters), rosters, strict=True))

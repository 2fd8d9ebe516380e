"""Put a match into words, so that a person sees a misreading at a glance."""

import polars as pl

from placings.errors import count, quoted, some
from placings.log import MatchLog
from placings.log.handicaps import TERMS, amount
from placings.log.statistics import STATISTICS
from placings.readers.diagnostics import listing

# These are judgements of what is taken in at a glance.
_SHOWN_TEAMS = 6
_SHOWN_PLAYERS = 6
_SHOWN_TERMS = 12
_TEAM = " team"  # a column of team numbers; headers are trimmed, so no kept column has this name
_BLACK = " black"  # likewise, whether a team has Go's handicap and komi


def first_match(log: MatchLog) -> str:
    first = log.between(0, 1)
    table = first.table().with_columns(pl.Series(_TEAM, first.team_of_row()))
    has_terms = pl.col("komi").is_not_null() if "komi" in first.teams else pl.lit(False)
    table = table.with_columns(has_terms.alias(_BLACK))
    teams = table.sort("rank", maintain_order=True).partition_by(_TEAM)
    lines = [_team(team) for team in teams[:_SHOWN_TEAMS]]
    return listing(_title(first), lines, len(teams))


def handicap_games(log: MatchLog) -> str | None:
    """Return what was read of Go's handicaps and komi, if the log has any."""
    if "komi" not in log.teams or not log.teams["komi"].count():
        return None
    terms = log.teams.select(TERMS).drop_nulls()
    kinds = terms.group_by(TERMS).len().sort("len", *TERMS, descending=[True, False, False])
    lines = [
        f"handicap {handicap:g}, komi {komi:g}: {count(games, 'game')}, "
        f"worth {_stones(handicap, komi)} to Black"
        for handicap, komi, games in kinds.head(_SHOWN_TERMS).rows()
    ]
    title = f"Handicap and komi, in {terms.height:,} of {count(len(log), 'match')}:"
    return listing(title, lines, kinds.height)


def _stones(handicap: float, komi: float) -> str:
    stones = amount(handicap, komi)
    return "1 stone" if stones == 1 else f"{stones:.3g} stones"


def _title(first: MatchLog) -> str:
    match = first.matches.row(0, named=True)
    parts = [f"The first match is {quoted(match['match'])}"]
    if first.timed:
        time = first.matches["time"].dt.convert_time_zone(first.timezone)
        parts.append(time.dt.strftime("%-d %B %Y %H:%M")[0].removesuffix(" 00:00"))
    for name in ("season", "division", "event", "round"):
        if match.get(name):
            parts.append(f"{name} {quoted(match[name])}")
    return ", ".join(parts) + ":"


def _team(team: pl.DataFrame) -> str:
    """Return a line such as `1. 'ana' + 'bo' (kills 3 + 0, side advantage)`."""
    names = team["name"].fill_null(team["player"]) if "name" in team else team["player"]
    players = some([quoted(name) if name else "anonymous" for name in names], _SHOWN_PLAYERS, " + ")
    details = []
    for name in STATISTICS:
        if name in team and team[name].dtype.is_numeric() and team[name].count():
            values = [f"{value:g}" for value in team[name].drop_nulls()[:_SHOWN_PLAYERS]]
            details.append(f"{name} {' + '.join(values)}")
    if team[_BLACK][0]:
        handicap, komi = team["handicap"][0], team["komi"][0]
        details.append(
            f"Black, handicap {handicap:g}, komi {komi:g}: worth {_stones(handicap, komi)}"
        )
    elif "home" in team and team["home"][0]:
        details.append("side advantage")
    line = f"{team['rank'][0]:g}. {players}"
    return f"{line} ({', '.join(details)})" if details else line

"""A match in words, so that a person sees a misreading at a glance."""

import polars as pl

from placings.log import MatchLog
from placings.log.statistics import STATISTICS
from placings.readers.diagnostics import quoted, some

_TEAMS = 6


def first_match(log: MatchLog) -> str:
    first = log.between(0, 1)
    match = first.matches.row(0, named=True)
    about = [
        f"{k} {quoted(match[k])}" for k in ("season", "division", "event", "round") if match.get(k)
    ]
    if log.timed:
        time = first.matches["time"].dt.convert_time_zone(log.timezone)
        about.insert(0, time.dt.strftime("%-d %B %Y %H:%M")[0].removesuffix(" 00:00"))
    table = first.table().with_columns(pl.Series(" team", first.team_of_row()))
    teams = table.sort("rank", maintain_order=True).partition_by(" team")
    lines = [_team(team) for team in teams[:_TEAMS]]
    lines += [f"and {len(teams) - _TEAMS:,} more."] * (len(teams) > _TEAMS)
    title = ", ".join([f"The first match is {quoted(match['match'])}", *about])
    return "\n  ".join([f"{title}:", *lines])


def _team(team: pl.DataFrame) -> str:
    names = team["name"].fill_null(team["player"]) if "name" in team else team["player"]
    players = some([quoted(name) if name else "anonymous" for name in names], 6, " + ")
    results = [
        f"{name} {' + '.join(f'{value:g}' for value in team[name].drop_nulls()[:6])}"
        for name in STATISTICS
        if name in team and team[name].dtype.is_numeric() and team[name].count()
    ]
    results += ["side advantage"] * bool("home" in team and team["home"][0])
    return f"{team['rank'][0]:g}. {players}" + f" ({', '.join(results)})" * bool(results)

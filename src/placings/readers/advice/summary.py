"""Put a match into words, so that a person sees a misreading at a glance."""

import re

import polars as pl

from placings.errors import count, in_words, quoted, some
from placings.log import MatchLog
from placings.log.handicaps import TERMS, amount
from placings.log.statistics import STATISTICS
from placings.readers.diagnostics import Diagnostics, listing
from placings.readers.values.outcomes import SCORES_CELL

# These are judgements of what is taken in at a glance.
_SHOWN_TEAMS = 6
_SHOWN_PLAYERS = 6
_SHOWN_TERMS = 12
_TEAM = " team"  # a column of team numbers; headers are trimmed, so no kept column has this name
_BLACK = " black"  # likewise, whether a team has Go's handicap and komi


def opening(log: MatchLog, diagnostics: Diagnostics) -> str:
    """Return a sentence that anybody can verify: who beat whom in the first match, and when."""
    first = log.between(0, 1)
    teams = _teams_in_order(first)
    names = [_in_words(_names(team)) for team in teams]
    scores = [_score(team) for team in teams]
    level = teams[0]["rank"][0] == teams[1]["rank"][0]
    if len(teams) == 2:
        told = f"{names[0]} {'drew with' if level else 'beat'} {names[1]}"
        cells = diagnostics.written_scores.get(first.matches["match"][0], [])
        written = [quoted(cell) for cell in cells if re.fullmatch(SCORES_CELL, cell)]
        if all(scores):
            told += f" by {scores[0]} to {scores[1]}"
        elif written:
            told += f", with the score {written[0]}"
    else:
        placed = [
            f"{name} ({score})" if score else name
            for name, score in zip(names, scores, strict=True)
        ]
        told = f"{placed[0]} {'tied for first with' if level else 'won ahead of'} {placed[1]}"
        told += f", and {placed[-1]} came last of {len(teams):,}"
    when = f", on {_when(first)}" if first.timed else ""
    return f"In the first match{when}, {told}."


def _in_words(names: list[str]) -> str:
    return in_words(names) if len(names) <= _SHOWN_PLAYERS else some(names)


def _teams_in_order(match: MatchLog) -> list[pl.DataFrame]:
    table = match.table().with_columns(pl.Series(_TEAM, match.team_of_row()))
    has_terms = pl.col("komi").is_not_null() if "komi" in match.teams else pl.lit(False)
    table = table.with_columns(has_terms.alias(_BLACK))
    return table.sort("rank", maintain_order=True).partition_by(_TEAM)


def _names(team: pl.DataFrame) -> list[str]:
    names = team["name"].fill_null(team["player"]) if "name" in team else team["player"]
    return [quoted(name) if name else "anonymous" for name in names]


def _score(team: pl.DataFrame) -> str:
    """Return a team's score, which is its players' sum if theirs differ, or an empty text."""
    if "score" not in team or not team["score"].dtype.is_numeric() or team["score"].has_nulls():
        return ""
    scores = team["score"]
    return f"{scores[0] if scores.n_unique() == 1 else scores.sum():.10g}"


def _when(match: MatchLog) -> str:
    time = match.matches["time"].dt.convert_time_zone(match.timezone)
    return str(time.dt.strftime("%-d %B %Y %H:%M")[0]).removesuffix(" 00:00")


def first_match(log: MatchLog) -> str:
    first = log.between(0, 1)
    teams = _teams_in_order(first)
    lines = [_team(team, log.advantage) for team in teams[:_SHOWN_TEAMS]]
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
        parts.append(_when(first))
    for name in ("season", "division", "event", "round"):
        if match.get(name):
            parts.append(f"{name} {quoted(match[name])}")
    return ", ".join(parts) + ":"


def _team(team: pl.DataFrame, advantage: str) -> str:
    """Return a line such as `1. 'ana' + 'bo' (kills 3 + 0, side advantage)`."""
    players = some(_names(team), _SHOWN_PLAYERS, " + ")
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
        details += [] if advantage == "home" else [advantage.title()]
        details.append("side advantage")
    line = f"{team['rank'][0]:g}. {players}"
    return f"{line} ({', '.join(details)})" if details else line

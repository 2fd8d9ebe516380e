"""Which event or season of a log is meant."""

from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from placings.errors import PlacingsError, note
from placings.log import MatchLog
from placings.tournament.format import Format, sized
from placings.tournament.keys import ROUND_ROBIN
from placings.tournament.outlook.event import event_standing
from placings.tournament.outlook.season import is_round_robin, season_standings
from placings.tournament.outlook.standing import Question, Standing
from placings.tournament.tables.calendar import (
    calendar,
    choose_event,
    events_are_rounds,
    latest_season,
)
from placings.tournament.tables.walkovers import with_walkovers


def standings_of(format: Format, log: MatchLog, asked: Question) -> list[Standing]:
    """That of one event, or one for each division of a season."""
    found = _standings_in(format, with_walkovers(log, format), asked)
    return [replace(standing, log=log) for standing in found]  # whose walkovers are never rated


def _standings_in(format: Format, log: MatchLog, asked: Question) -> list[Standing]:
    matches = calendar(log, format, asked.season, asked.division)
    own_teams = format.teams if isinstance(format.teams, Sequence) else ()
    whole_season = asked.season is not None and asked.event is None
    as_round_robin = format.pairing == ROUND_ROBIN or (whole_season and is_round_robin(format))
    if own_teams and not asked.teams and (as_round_robin or not whole_season):
        asked = asked._replace(teams={name: [name] for name in own_teams})
    is_to_come = bool(asked.teams) and asked.after == 0 and _is_new(asked.event, matches)
    if is_to_come:
        format = sized(format, len(asked.teams))
    if is_to_come or not (whole_season or as_round_robin):
        format = format if asked.games is None else format.changed({"games": asked.games})
        return [event_standing(format, log, matches, asked)]
    for_events: dict[str, object] = {"stage": asked.stage}
    if not as_round_robin:
        for_events |= {"games": asked.games, "teams": asked.teams or None}
    for name, value in for_events.items():
        if value is not None:
            raise PlacingsError(f"{name} is for one event, and this is a season. Leave it out.")
    if asked.games is not None:
        format = format.changed({"games": asked.games, "pairing": ROUND_ROBIN})
    event = None
    if not whole_season:
        event, matches = _round_robin_in(log, matches, asked.event)
    if asked.teams and matches["division"].n_unique() > 1:
        raise PlacingsError("The list of teams is for one division. Name it with --division.")
    return season_standings(format, log, matches, asked, event)


def _is_new(event: str | None, matches: pl.DataFrame) -> bool:
    known = pl.coalesce("event", pl.col("date").cast(pl.String))
    return event is not None and matches.filter(known == event).is_empty()


def _round_robin_in(
    log: MatchLog, matches: pl.DataFrame, event: str | None
) -> tuple[str | None, pl.DataFrame]:
    """The last season of a `calendar`; or an event, with its name, where each is a tournament."""
    if event is None and ("season" in log.matches or events_are_rounds(log, matches)):
        return None, latest_season(log, matches)
    choice = choose_event(log, matches, event, usual_games=0, may_be_new=False)
    if choice.rivals > 1:
        note(choice.remark)
    name, numbers = choice.events[-1]
    own = matches.filter(pl.col("number").is_in(numbers.tolist()))
    return name, own.with_columns(season=pl.col("season").last())

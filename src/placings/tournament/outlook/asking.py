"""Which event or season of a log is meant."""

from collections.abc import Mapping

import polars as pl

from placings.errors import PlacingsError, note
from placings.log import MatchLog
from placings.tournament.fields.fitted import Roster
from placings.tournament.format import Format
from placings.tournament.keys import ROUND_ROBIN
from placings.tournament.outlook.event import event_standing
from placings.tournament.outlook.season import is_round_robin, season_standings
from placings.tournament.outlook.standing import Standing
from placings.tournament.tables.calendar import (
    calendar,
    choose_event,
    events_are_rounds,
    latest_season,
)


def standings_of(
    format: Format,
    log: MatchLog,
    *,
    event: str | None = None,
    season: str | int | None = None,
    division: str | int | None = None,
    after: int | None = None,
    games: int | None = None,
    stage: str | int | None = None,
    listed: Mapping[str, Roster] | None = None,
) -> list[Standing]:
    """That of one event, or one for each division of a season. `standings` has the arguments."""
    matches = calendar(log, format, season, division)
    whole_season = season is not None and event is None
    if whole_season and games is not None and not is_round_robin(format):
        raise PlacingsError("games is for one event. Leave it out, or name an event.")
    as_round_robin = format.pairing == ROUND_ROBIN or (whole_season and is_round_robin(format))
    if games is not None:
        format = format.changed({"games": games})
        if as_round_robin and not format.pairing:
            format = format.changed({"pairing": ROUND_ROBIN})
    if not (whole_season or as_round_robin):
        return [
            event_standing(
                format,
                log,
                matches,
                event=event,
                after=after,
                stage=stage,
                listed=listed,
                play_on=games,
            )
        ]
    if stage is not None or (listed and not as_round_robin):
        name = "teams" if stage is None else "stage"
        raise PlacingsError(f"{name} is for one event with stages. Leave it out.")
    event_name: str | None = None
    if event is None and (
        season is not None or "season" in log.matches or events_are_rounds(log, matches)
    ):
        matches = matches if season is not None else latest_season(log, matches)
    else:
        choice = choose_event(log, matches, event, 0, may_be_new=False)
        if choice.rivals > 1:
            note(choice.remark)
        event_name, numbers = choice.events[-1]
        matches = matches.filter(pl.col("number").is_in(numbers.tolist()))
        matches = matches.with_columns(season=pl.col("season").last())
    if listed and matches["division"].n_unique() > 1:
        raise PlacingsError("teams lists those of one division. Name it with --division.")
    return season_standings(format, log, matches, after, listed, event_name)

"""How a season stands. One of two-sided games is a round robin, whose rest can be played out."""

from collections import Counter
from dataclasses import replace
from itertools import chain

import polars as pl

from placings import checks
from placings.errors import PlacingsError, count, some, without_notes
from placings.log import MatchLog
from placings.tournament.format import Format, stages_of
from placings.tournament.keys import MAX_ROUND_ROBIN, ROUND_ROBIN
from placings.tournament.outlook.gaps import copies_among
from placings.tournament.outlook.standing import Question, Standing
from placings.tournament.outlook.swiss import is_swiss
from placings.tournament.tables.contest import Contest
from placings.tournament.tables.games import (
    LIST_THE_TEAMS,
    Caveat,
    PlayedGame,
    note_gaps,
    read_games,
)
from placings.tournament.tables.partners import is_table_of_players
from placings.tournament.tables.ranking import event_table
from placings.tournament.tables.scorer import Scorer
from placings.tournament.tables.season_teams import season_teams
from placings.tournament.tables.seasons import events_in, season_title, tables_for
from placings.tournament.tables.spelling import Names
from placings.tournament.tables.teams import EventTeams, with_byes, with_listed
from placings.tournament.tables.walkovers import award_caveats, rated_matches

# In a format with no `pairing`, a larger number of `games` is more likely a team's than a pair's.
_MOST_MEETINGS = 4


def is_round_robin(format: Format) -> bool:
    """Whether a season under `format` has every two teams meet `games` times."""
    if format.pairing or format.stages:
        return format.pairing == ROUND_ROBIN
    [stage] = stages_of(format)
    for_two = stage.lobby == 2 if stage.lobby else 0 < len(stage.points) <= 2
    plain = stage.fixed and set(stage.factors) == {1} and not stage.best_games
    return for_two and plain and (stage.games or 0) <= _MOST_MEETINGS


def season_standings(
    format: Format, log: MatchLog, matches: pl.DataFrame, asked: Question, event: str | None
) -> list[Standing]:
    """One for each division of a season's `calendar`, or of an `event` that is scored as one."""
    if asked.after is not None:
        checks.whole("after", asked.after, 0 if is_round_robin(format) else 1, len(matches))
    return [_division(format, log, own, asked, event) for own in matches.partition_by("division")]


def _division(
    format: Format, log: MatchLog, matches: pl.DataFrame, asked: Question, event: str | None
) -> Standing:
    season, division = matches["season", "division"].row(0)
    name = event or (season_title(season, division) if season or division else "")
    found = _as_round_robin(name, format, log, matches, asked) if is_round_robin(format) else None
    if isinstance(found, Standing):
        return found
    if asked.after == 0:
        raise PlacingsError(
            "after is 0, and this table is only of games that count. Give 1 or more."
        )
    counted, caveats = matches[: asked.after], [found] if found else []
    if log.awarded is not None or rated_matches(log) < len(log):
        caveats += award_caveats(log, read_games(log, counted["number"].to_numpy()))
    [table] = tables_for(format, log, counted)
    for caveat in caveats:
        caveat.say()
    return Standing(
        name=name,
        format=table.format,
        log=log,
        table=table.table,
        games=len(counted),
        caveats=caveats,
        division=division,
        of_players=table.of_players,
    )


def _as_round_robin(
    name: str, format: Format, log: MatchLog, matches: pl.DataFrame, asked: Question
) -> Standing | Caveat | None:
    """A caveat says why these games are not followed as one. None: they are not of two teams."""
    games = read_games(log, matches["number"].to_numpy())
    if not all(game.two_sided for game in games) or is_table_of_players(format, games):
        return None
    teams = with_byes(_teams_of(games, matches, name or "The season"), games)
    teams = with_listed(teams, games, asked.teams)
    if not asked.teams and log.swiss:
        fact = "There are no chances: the event is a Swiss, in which not all meet."
        return Caveat(fact, f"If it is a round robin, {LIST_THE_TEAMS}.", is_doubt=False)
    if not asked.teams and is_swiss(games, teams):
        return Caveat(
            "There are no chances: those with like scores are paired, as in a Swiss, and the "
            "results do not say how many rounds it has.",
            f"If it is a round robin, {LIST_THE_TEAMS}.",
            is_doubt=False,
        )
    if caveat := _why_no_round_robin(format, teams):
        return caveat
    names = Names(games, teams)
    names.check_listed()
    names.check_round_robin()
    if late := names.latecomers():
        return Caveat(
            f"There are no chances: {some([*map(repr, late)])} has far fewer games than the "
            "others, and may be one of them by another name.",
            f"Give a team one name. If it is a team of its own, {LIST_THE_TEAMS}.",
        )
    paired = format.changed({"pairing": ROUND_ROBIN, "teams": len(teams.names)})
    counted = games[: asked.after]
    standing = _standing(
        name, Contest(paired, teams, games, asked.teams), log, matches, len(counted)
    )
    if asked.after is None and not standing.is_over and _has_ended(log, matches):
        return Caveat(
            f"There are no chances: later games follow, though only {standing.games:,} of its "
            f"{count(standing.games_due, 'game')} were played.",
            f"For the chances at that point, give --after {standing.games}.",
        )
    note_gaps(stages_of(format), counted)
    caveats = [*award_caveats(log, counted), *copies_among(counted, log)]
    if not (asked.teams or standing.is_over) and max(Counter(chain(*teams.members)).values()) == 1:
        fact = f"It is taken to have the {len(teams.names)} teams that have played so far."
        caveats.append(Caveat(fact, f"If there are more, {LIST_THE_TEAMS}."))
    for caveat in caveats:
        caveat.say()
    return replace(standing, caveats=caveats)


def _teams_of(games: list[PlayedGame], matches: pl.DataFrame, title: str) -> EventTeams:
    by_number, events = (
        {game.number: game._replace(byes=()) for game in games},
        events_in(matches)["number"].to_list(),
    )
    teams = season_teams([[by_number[number] for number in own] for own in events], title)
    members = dict(zip(chain(*events), chain(*teams.members), strict=True))
    return EventTeams(teams.names, [members[game.number] for game in games], [], labelled=True)


def _why_no_round_robin(format: Format, teams: EventTeams) -> Caveat | None:
    if len(teams.names) > MAX_ROUND_ROBIN:
        fact = f"There are no chances: {len(teams.names):,} teams are too many for a round robin."
        return Caveat(fact, "If they play in divisions, add a `division` column.")
    [(pair, meetings)] = Counter(tuple(sorted(game)) for game in teams.members).most_common(1)
    if meetings > (format.games or 0):
        one, other = (teams.names[team] for team in pair)
        fact = (
            f"There are no chances: {one!r} and {other!r} have met {meetings} times, but under "
            f"{format.name} every two teams play {count(format.games or 0, 'game')}."
        )
        return Caveat(fact, "Remove a game that is there twice, or raise `games` in the format.")
    return None


def _standing(
    name: str, contest: Contest, log: MatchLog, matches: pl.DataFrame, counted: int
) -> Standing:
    with without_notes():
        scorer = contest.after(counted)
    assert isinstance(scorer, Scorer)
    table, order = event_table(scorer, None)
    members = dict(zip(matches["number"], contest.teams.members, strict=True))
    events = events_in(matches[:counted])["number"].to_list()
    turnouts = Counter(chain(*({t for number in own for t in members[number]} for own in events)))
    return Standing(
        name=name,
        format=contest.format,
        log=log,
        table=table.with_columns(events=pl.Series([turnouts[t] for t in order], dtype=pl.Int64)),
        games=counted,
        caveats=[],
        division=matches["division"][0],
        contest=contest,
        progress=scorer,
        order=order,
        start=contest.games[0].rated_before,
    )


def _has_ended(log: MatchLog, matches: pl.DataFrame) -> bool:
    """Whether a later season has begun in its division."""
    later = log.matches[matches["number"][-1] + 1 :]
    if "division" in later:
        later = later.filter(pl.col("division").eq_missing(matches["division"][0]))
    return not later.is_empty()

"""The table of a real event or season, and the chances of an event's teams while it lasts."""

from collections.abc import Mapping, Sequence
from contextlib import suppress

import numpy as np
import polars as pl

from placings import checks
from placings.errors import PlacingsError, count, note, without_notes
from placings.files import PathLike
from placings.jobs import workers
from placings.kernels import Ints
from placings.log import MatchLog
from placings.log.match_log import check_log
from placings.ratings.rosters import as_row, checked_rosters
from placings.ratings.system import System
from placings.systems.registry import system_for
from placings.tournament.bracket import check_sizes, is_bracket
from placings.tournament.fields.field import NamedTeams
from placings.tournament.fields.fitted import Roster
from placings.tournament.format import Format, as_format, stages_of
from placings.tournament.keys import MAX_GAMES
from placings.tournament.runs import MAX_RUNS
from placings.tournament.stage import Stage, blaming
from placings.tournament.tables.chances import chances, entrants_of
from placings.tournament.tables.events import (
    PlayedGame,
    calendar,
    choose_event,
    note_gaps,
    read_games,
)
from placings.tournament.tables.ranking import event_table
from placings.tournament.tables.scorer import Scorer
from placings.tournament.tables.seasons import tables_for
from placings.tournament.tables.teams import event_teams

_LONG_FINAL = 12  # games, where a match point sets no limit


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
) -> pl.DataFrame:
    """The table of a played event or season: `rank team points games wins kills`, and more.

    Until the event is over, `title` is each team's chance of it, and `reach_NAME` its chance to
    play in each later stage. They come from ratings that know no later match.

    Args:
        format: A `Format`, a preset's name or the path of a TOML file.
        log: The event's matches, and any earlier ones, from which its teams are rated.
        event: An event's name, or else a day. By default the log's last.
        after: Count only the event's first so many matches. 0 is before the first game.
        games: In place of the format's number of games, in every stage.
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
    """
    check_log(log, "standings")
    format = as_format(format) if games is None else as_format(format).changed({"games": games})
    runs, seed = checks.whole("runs", runs, 1, MAX_RUNS), checks.seed(seed)
    rater = None if system is None else system_for(log, system)
    matches = calendar(log, season, division)
    if season is not None and event is None:
        for name, value in {"games": games, "stage": stage, "teams": teams}.items():
            if value is not None:
                raise PlacingsError(f"{name} is for one event. Leave it out, or name an event.")
        return _season_table(format, log, matches, after, division is None)
    stages, listed = stages_of(format), _listed(teams)
    if listed:
        with blaming(format.name):
            check_sizes(stages, len(listed))
    usual = sum(each.lobbies * (each.games or _LONG_FINAL) for each in stages)
    numbers = choose_event(log, matches, event, usual, may_be_new=bool(listed) and after == 0)
    if listed and after == 0 and event is None:
        note("If the event is still to come, give --event a new name, and all matches are rated.")
    counted = len(numbers) if after is None else checks.whole("after", after, 0, len(numbers))
    room = sum(each.lobbies * (each.games or MAX_GAMES) for each in stages)
    scorer, played = _follow(format, read_games(log, numbers[:room]), counted, listed)
    _note_doubts(scorer, counted)
    table, order = event_table(scorer, _stage_named(scorer.stages, stage))
    if scorer.over:
        return table
    if not scorer.knows_its_teams():
        note(
            "Some groups have not played yet, so their teams and the chances are unknown. "
            "List the event's teams with --teams."
        )
        return table
    past = log.between(0, _known_matches(scorer, numbers, len(log)))
    entrants = entrants_of(scorer, played, listed, past, rater)
    with workers(threads, cluster) as executor:
        found = chances(scorer, entrants, past, runs, seed, executor)
    return table if found is None else table.hstack(found[np.array(order, int)])


def _season_table(
    format: Format, log: MatchLog, matches: pl.DataFrame, after: int | None, all_divisions: bool
) -> pl.DataFrame:
    if after is not None:
        after = checks.whole("after", after, 1, len(matches))
        matches = matches.filter(pl.int_range(pl.len()).over("division") < after)
    tables = [
        each.table.select(pl.lit(each.division, pl.String).alias("division"), pl.all())
        for each in tables_for(format, log, matches)
    ]
    table = pl.concat(tables, how="diagonal_relaxed").with_columns(pl.col("^penalty$").fill_null(0))
    return table if all_divisions and "division" in log.matches else table.drop("division")


def _follow(
    format: Format, games: list[PlayedGame], counted: int, listed: Mapping[str, Roster]
) -> tuple[Scorer, list[PlayedGame]]:
    """The event after `counted` games, and the games that its teams are known from."""
    with without_notes():
        scorer = Scorer(format, event_teams(games[:counted], listed)) if counted or listed else None
        if scorer:
            scorer.score(games[:counted])
    # Who starts where is known before an event, so the later games may say it.
    unknown = not scorer or (is_bracket(scorer.stages) and not scorer.knows_its_teams())
    known = games if unknown and not listed else games[:counted]
    scorer = Scorer(format, event_teams(known, listed))
    if (
        not listed
        and (scorer.board.entries["head_start"][scorer.board.entries["source"] == 0]).any()
    ):
        raise PlacingsError(
            f"{format.name} gives a head start by seed, and a log does not say who was seeded "
            "where. List the teams in the order of their seeds with --teams."
        )
    if len(known) > counted:
        whole = Scorer(format, scorer.teams)
        with without_notes(), suppress(PlacingsError):  # a later misfit is not this table's
            whole.score(known)
        scorer.foresee(whole)
    scorer.score(games[:counted])
    return scorer, known


def _known_matches(scorer: Scorer, numbers: Ints, matches: int) -> int:
    """How many of the log's matches the ratings may see."""
    if scorer.counted:
        return scorer.counted[-1].number + 1
    return int(numbers[0]) if len(numbers) else matches


def _listed(teams: NamedTeams | None) -> dict[str, Roster]:
    if teams is None:
        return {}
    named = isinstance(teams, Mapping)
    rosters = checked_rosters([*teams.values()] if isinstance(teams, Mapping) else teams)
    return dict(zip(map(str, teams) if named else map(as_row, rosters), rosters, strict=True))


def _stage_named(stages: Sequence[Stage], name: str | int | None) -> Stage | None:
    known = {str(each.number): each for each in stages} | {each.name: each for each in stages}
    if name is not None and str(name) not in known:
        raise PlacingsError(
            f"There is no stage {name!r}. Give {' or '.join(repr(each.name) for each in stages)}."
        )
    return None if name is None else known[str(name)]


def _note_doubts(scorer: Scorer, matches: int) -> None:
    """Say what the table leaves out, and what it takes on trust."""
    format, counted, teams = scorer.format, scorer.counted, scorer.board.teams
    if left := matches - len(counted):
        cure = " Raise --games to count more." if not teams["champion"].any() else ""
        note(
            f"Under {format.name} the event ends with match {counted[-1].match!r}, which leaves "
            f"out {count(left, 'later match')}.{cure}"
        )
    note_gaps(scorer.stages, counted)
    short = int(((teams["games"] > 0) & (teams["games"] < len(counted))).sum())
    if seats := scorer.board.lobbies["seats"].max():
        note(
            f"No game holds more than {seats} of the teams, so any games left go to those that "
            "have played fewest. If groups meet in turn, give the format groups_per_lobby."
        )
    elif short and len(scorer.stages) == scorer.stages[0].lobbies == 1:
        note(f"{count(short, 'team')} missed a game, and scored nothing in it.")
    for stage, entered in scorer.entered.items():
        seated = scorer.board.order[stage.number, : scorer.board.progress["teams"][stage.number]]
        absent = [t for t in entered if t not in seated and teams["stage"][t] == stage.number]
        if absent:
            names = ", ".join(repr(scorer.teams.names[team]) for team in absent)
            note(f"Due in {stage.title}, but in none of its games, and so counted out: {names}.")

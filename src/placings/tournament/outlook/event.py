"""How an event stands."""

from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from placings import checks
from placings.errors import PlacingsError, count, note, some, without_notes
from placings.kernels import Ints
from placings.log import MatchLog
from placings.tournament.bracket import check_sizes
from placings.tournament.format import Format, sized, stages_of
from placings.tournament.keys import KNOCKOUT, MAX_GAMES
from placings.tournament.outlook.gaps import check_guests, copies_among, gaps_in
from placings.tournament.outlook.standing import Question, Standing
from placings.tournament.stage import Stage, blaming
from placings.tournament.tables.calendar import Event, choose_event
from placings.tournament.tables.championship import championship, numbers_of, usual_games
from placings.tournament.tables.contest import Contest, Progress, contest_of, table_of
from placings.tournament.tables.games import LIST_THE_TEAMS, Caveat, Misfit, note_gaps, read_games
from placings.tournament.tables.knockout import Knockout
from placings.tournament.tables.partners import is_table_of_players
from placings.tournament.tables.score_sheets import read_scores
from placings.tournament.tables.scorer import Scorer
from placings.tournament.tables.seasons import tables_for
from placings.tournament.tables.walkovers import award_caveats, rated_matches


def event_standing(
    format: Format, log: MatchLog, matches: pl.DataFrame, asked: Question
) -> Standing:
    """The event of a `calendar` that is asked for, or its last."""
    if asked.teams:
        with blaming(format.name):
            check_sizes(stages_of(sized(format, len(asked.teams))), len(asked.teams))
    is_new, named = bool(asked.teams) and asked.after == 0, asked.event is not None
    # A knockout has a game for each team, or a few.
    usual = 2 * log.players.height if format.pairing == KNOCKOUT else usual_games(format)
    choice = choose_event(log, matches, asked.event, usual, may_be_new=is_new)
    parts = championship(format, log, choice.events, named)
    joined = f"The events {some([repr(part.name) for part in parts])} are read as one championship."
    if len(parts) > 1:
        note(joined)
    if choice.rivals > (1 if named else len(parts)):
        note(choice.remark)
    if is_new and not named:
        note("If the event is still to come, give --event a new name, and all matches are rated.")
    event = parts[0] if len(parts) == 1 else Event("", numbers_of(parts))
    try:
        return _standing(format, log, matches, event, asked)
    except Misfit as misfit:
        if len(parts) == 1 or named:
            raise
        cure = f"If a new one has begun, give --event {parts[-1].name!r}."
        raise Misfit(f"{misfit} {joined} {cure}") from None


def _standing(
    format: Format, log: MatchLog, matches: pl.DataFrame, event: Event, asked: Question
) -> Standing:
    numbers, counted = event.numbers, len(event.numbers)
    if asked.after is not None:
        counted = checks.whole("after", asked.after, 0, counted)
    room = sum(each.lobbies * (each.games or MAX_GAMES) for each in stages_of(format))
    games = read_games(log, numbers if format.pairing else numbers[:room])
    if games and is_table_of_players(format, games):
        return _of_players(event.name, format, log, matches, numbers[:counted])
    format, games, caveats = read_scores(format, games, log)
    contest = contest_of(format, games, counted, asked.teams)
    contest.check_names()
    progress = contest.after(counted)
    if asked.games and isinstance(progress, Scorer) and len(progress.counted) < counted:
        contest, progress = _played_on(contest, progress, counted, asked.games)
    if isinstance(progress, Scorer):
        check_guests(progress)
    table, order = table_of(progress, _stage_named(progress.stages, asked.stage))
    note_gaps(progress.stages, progress.counted)
    caveats += award_caveats(log, progress.counted)
    caveats += _caveats(progress, log, counted)
    for caveat in caveats:
        caveat.say()
    return Standing(
        name=event.name,
        format=progress.format,
        log=log,
        table=table,
        games=len(progress.counted),
        caveats=caveats,
        contest=contest,
        progress=progress,
        order=order,
        start=games[0].rated_before if games else rated_matches(log),
    )


def _stage_named(stages: Sequence[Stage], name: str | int | None) -> Stage | None:
    known = {str(each.number): each for each in stages} | {each.name: each for each in stages}
    if name is not None and str(name) not in known:
        raise PlacingsError(
            f"There is no stage {name!r}. Give {' or '.join(repr(each.name) for each in stages)}."
        )
    return None if name is None else known[str(name)]


def _played_on(
    contest: Contest, scorer: Scorer, counted: int, most: int
) -> tuple[Contest, Progress]:
    """With the games that the log has after the match point, as if the rules had asked for them."""
    final = scorer.stages[-1]
    if final.fixed:
        return contest, scorer
    played = int(scorer.lobbies(final)["played"][0]) + counted - len(scorer.counted)
    key = f"stages.{final.number}.min_games" if contest.format.stages else "min_games"
    format = contest.format.changed({key: min(played, most)})
    contest = replace(contest, format=format)
    with without_notes():
        return contest, contest.after(counted)


def _of_players(
    name: str, format: Format, log: MatchLog, matches: pl.DataFrame, numbers: Ints
) -> Standing:
    first, *later = stages_of(format)
    if later or first.lobbies > 1 or not first.fixed or not len(numbers):
        raise Misfit(
            f"Partners change from game to game here, and {format.name} follows teams. For a table "
            "of players, give a format with a fixed number of games, and count one or more. To "
            'follow the teams anyway, write table = "teams" at the top of the format.'
        )
    counted = numbers[: first.games]
    own = matches.filter(pl.col("number").is_in(counted.tolist()))
    [season] = tables_for(format, log, own.with_columns(event=pl.lit(""), season=pl.lit("")))
    caveats = []
    if left := len(numbers) - len(counted):
        last = log.matches["match"][int(counted[-1])]
        caveats.append(_left_out(format, last, left, by_match_point=False))
        caveats[0].say()
    return Standing(
        name=name,
        format=season.format,
        log=log,
        table=season.table.drop("events"),
        games=len(counted),
        caveats=caveats,
        of_players=True,
    )


def _left_out(format: Format, last: str, left: int, by_match_point: bool) -> Caveat:
    cure = "Raise --games to count more."
    if by_match_point:
        cure = "If the others play on, write min_games in the format, or give --games."
    return Caveat(
        f"Under {format.name} the event ends with match {last!r}, which leaves out "
        f"{count(left, 'later match')}.",
        cure,
    )


def _caveats(progress: Progress, log: MatchLog, matches: int) -> list[Caveat]:
    """What the table leaves out, and what it takes on trust."""
    caveats = []
    if isinstance(progress, Knockout):
        caveats += _open_questions(progress)
    else:
        if left := matches - len(progress.counted):
            by_match_point = bool(progress.lobbies(progress.stages[-1])["won"].any())
            last = progress.counted[-1].match
            caveats.append(_left_out(progress.format, last, left, by_match_point))
        if seats := progress.board.lobbies["seats"].max():
            fact = (
                f"No game holds more than {seats} of the teams, so any games left go to those that "
                "have played fewest."
            )
            cure = 'pairing = "round-robin"' if seats == 2 else "groups_per_lobby"
            caveats.append(Caveat(fact, f"If they meet in turn, give the format {cure}."))
        caveats += [*gaps_in(progress, log), *copies_among(progress.counted, log)]
    if not (progress.over or progress.knows_its_teams()):
        fact = "Some groups have not played yet, so their teams and the chances are unknown."
        if isinstance(progress, Knockout):
            fact = "Some teams have not played yet, so the chances are unknown."
        caveats.append(Caveat(fact, f"For chances now, {LIST_THE_TEAMS}."))
    return caveats


def _open_questions(cup: Knockout) -> list[Caveat]:
    caveats = []
    for tie in cup.ties:
        if tie.winner is None and tie.games[-1][0].drawn:
            one, other = (cup.teams.names[team] for team in tie.teams)
            fact = f"{one!r} and {other!r} drew, and the results do not say yet who won the tie."
            caveats.append(Caveat(fact, "If it was settled, add that as a game, with its winner."))
    if not cup.teams.seeds and cup.knows_its_teams() and not cup.over:
        names = cup.teams.names
        byes = [repr(name) for name, at in zip(names, cup.first_round, strict=True) if at > 1]
        fact = f"The knockout is taken to have the {len(names)} teams that are in the results"
        fact += f", with a bye for {some(byes)}." if byes else "."
        in_doubt = len(cup.ties) == cup.stages[0].groups or len(byes) == 1
        caveats.append(Caveat(fact, f"If more are to play, {LIST_THE_TEAMS}.", in_doubt))
    return caveats

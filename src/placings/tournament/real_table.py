"""The table of a real event, and the chances of its teams while it lasts."""

from dataclasses import dataclass, field

import numpy as np
import polars as pl

from placings.arena import checks
from placings.arena.estimates import share_error
from placings.errors import PlacingsError, count, note
from placings.files import PathLike
from placings.jobs import workers
from placings.kernels import Floats
from placings.log import MatchLog
from placings.systems.registry import system_for
from placings.systems.system import System
from placings.tournament import scoring
from placings.tournament.events import Event, Game, choose_event, read_event
from placings.tournament.fitted_field import Roster, fit_field
from placings.tournament.format import Format, as_format
from placings.tournament.runs import MAX_RUNS, Plan, play_runs
from placings.tournament.stage import MAX_GAMES, MAX_TEAMS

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
) -> pl.DataFrame:
    """`rank team points` and more, for one event of `log` (by default its last) under `format`.

    `after` counts only the event's first matches, and `games` replaces the format's number. Until
    the event is over, `title` is each team's chance, from ratings that know no later match.
    """
    if not isinstance(log, MatchLog):
        raise PlacingsError(
            f"standings takes a log, not a {type(log).__name__}: use placings.read."
        )
    format = as_format(format) if games is None else as_format(format).changed({"games": games})
    runs, seed = checks.whole("runs", runs, 1, MAX_RUNS), checks.seed(seed)
    rater = None if system is None else system_for(log, system)
    room = sum(stage.groups * (stage.games or MAX_GAMES) for stage in format._stages())
    usual = sum(stage.groups * (stage.games or _LONG_FINAL) for stage in format._stages())
    numbers = choose_event(log, event, usual)
    if after is not None:
        numbers = numbers[: checks.whole("after", after, 1, len(numbers))]
    scorer = _Scorer(format, read_event(log, numbers[:room]))
    scorer.score()
    _note_doubts(scorer, len(numbers))
    if scorer.over:
        return scorer.table()
    if not scorer.settle_groups():
        note("Some groups have not played yet, so their teams and the title chances are unknown.")
        return scorer.table()
    past = log.between(0, scorer.counted[-1].number + 1)
    fitted = fit_field((rater or system_for(past)).fit(past), scorer.rosters(), scorer.event.names)
    plan = Plan(scorer.sheet, scorer.stage, True, 1, 0)
    with workers(threads, cluster) as executor:
        entrants, _ = fitted.entrants(None, None, 1)
        outcomes, _ = play_runs(entrants, plan, runs, seed, "Playing the rest", executor)
    note(
        f"The event is not over after {count(len(scorer.counted), 'game')}. Title chances are "
        f"from {count(runs, 'run')} of the rest, with ratings from {count(len(past), 'match')}."
    )
    return scorer.table(np.bincount(outcomes["champion"], minlength=entrants.teams) / runs, runs)


@dataclass
class _Scorer:
    """Walks through an event's games. The log, not the rules, says who is in which group."""

    format: Format
    event: Event
    stage: int = 0
    groups: list[list[int]] = field(default_factory=list)  # those of this stage that have played
    counted: list[Game] = field(default_factory=list)

    def __post_init__(self) -> None:
        if (teams := len(self.event.names)) > MAX_TEAMS:
            raise PlacingsError(
                f"This event has {teams:,} teams, and at most {MAX_TEAMS:,} can play. "
                "Choose one event with --event, or its rows with --where."
            )
        self.sheet = scoring.new_sheet(self.format._stages(), teams)

    @property
    def _rules(self) -> np.void:
        return self.sheet.stages[self.stage]  # type: ignore[no-any-return]

    @property
    def over(self) -> bool:
        """Whether every group of the present stage has finished."""
        return bool(self.sheet.groups["over"][: self._rules["groups"]].all())

    def score(self) -> None:
        for game in self.event.games:
            if self.over:
                return
            self._add(game)
            if self.over and self.stage < len(self.sheet.stages) - 1:
                self._lay_out(self.groups)
                scoring.rank_stage(self.sheet, self.stage)
                going_on = sum(min(len(group), self._rules["advance"]) for group in self.groups)
                self.stage, self.groups = self.stage + 1, []
                scoring.seat(self.sheet, self.stage, going_on)

    def _add(self, game: Game) -> None:
        members, sheet = game.members.tolist(), self.sheet
        shared = [len(set(members).intersection(group)) for group in self.groups]
        if len(self.groups) < self._rules["groups"] and not any(shared):
            self.groups.append([])
            shared.append(1)
        number = int(np.argmax(shared))
        mixed = len(self.groups) > 1 and np.count_nonzero(shared) != 1
        if mixed or sheet.groups[number]["over"]:
            raise PlacingsError(
                f"Match {game.match!r} does not fit stage {self.stage + 1} of {self.format.name}, "
                f"where {count(self._rules['groups'], 'group')} play apart and each must finish "
                "before the next stage. Check the format's groups and games."
            )
        for team in members:
            if sheet.teams[team]["stage"] != self.stage:
                name = self.event.names[team]
                note(f"{name!r} did not qualify for stage {self.stage + 1}, but plays in it.")
                scoring.enter(sheet.teams[team], self.stage, float(self._rules["carry"]))
        self.groups[number] += sorted(set(members).difference(self.groups[number]))
        results = game.members, game.places, np.nan_to_num(game.kills)
        scoring.score_game(self._rules, sheet.groups[number], sheet.teams, *results)
        self.counted.append(game)

    def _lay_out(self, groups: list[list[int]]) -> None:
        """Put `groups` on the sheet, with every other team after them."""
        seated = [team for group in groups for team in group]
        others = set(self.sheet.order.tolist()).difference(seated)
        self.sheet.order[:] = seated + [team for team in self.sheet.order if team in others]
        sizes = [len(group) for group in groups] + [0] * (len(self.sheet.groups) - len(groups))
        self.sheet.groups["stop"] = np.cumsum(sizes)
        self.sheet.groups["start"] = self.sheet.groups["stop"] - sizes

    def _waiting(self) -> list[int]:
        """The teams of this stage that have not played in it."""
        seated, stage = set().union(*self.groups), self.sheet.teams["stage"]
        order = self.sheet.order.tolist()
        return [team for team in order if stage[team] == self.stage and team not in seated]

    def _on_match_point(self) -> np.ndarray | None:
        """For each team, whether a win would end its group. None if no mark is set."""
        groups = self.sheet.groups[: self._rules["groups"]]
        marks = np.full(len(self.sheet.teams), np.inf)
        for group in groups[groups["over"] == 0]:
            marks[self.sheet.order[group["start"] : group["stop"]]] = group["mark"]
        return self.sheet.teams["points"] >= marks if np.isfinite(marks).any() else None

    def settle_groups(self) -> bool:
        """Seat qualifiers in the groups that have not played. False if nobody knows their teams."""
        if not self.groups:
            return True
        waiting, unseen = self._waiting(), int(self._rules["groups"]) - len(self.groups)
        if len(waiting) < 2 * unseen:
            return False
        self._lay_out(self.groups + [waiting[number::unseen] for number in range(unseen)])
        return True

    def rosters(self) -> list[Roster]:
        """Each team's latest line-up."""
        latest = {
            team: roster
            for game in self.counted
            for team, roster in zip(game.members.tolist(), game.rosters, strict=True)
        }
        return [latest[team] for team in range(len(self.event.names))]

    def table(self, title: Floats | None = None, runs: int = 1) -> pl.DataFrame:
        sheet, teams = self.sheet, self.sheet.teams
        if self.groups:
            self._lay_out(self.groups)
        on_match_point = self._on_match_point()
        if self.groups:
            scoring.rank_stage(sheet, self.stage)
            teams["position"][self._waiting()] = MAX_TEAMS  # below those that have played
        scoring.sort(sheet, 0, len(teams))
        order = sheet.order[np.isin(sheet.order, np.concatenate([g.members for g in self.counted]))]
        ranks = [1]
        for position in range(1, len(order)):
            apart = scoring.ahead(sheet.stages, teams[order[position - 1]], teams[order[position]])
            ranks.append(position + 1 if apart else ranks[-1])
        table = pl.DataFrame(
            {
                "rank": ranks,
                "team": [self.event.names[team] for team in order],
                "points": _plain(teams["points"][order] / scoring.UNIT),
                "games": teams["games"][order],
                "wins": teams["wins"][order],
                "kills": _plain(teams["kills"][order]),
            }
        )
        if len(sheet.stages) > 1:
            table = table.with_columns(stage=teams["stage"][order] + 1)
        if on_match_point is not None:
            table = table.with_columns(match_point=on_match_point[order])
        if title is None:
            return table
        return table.with_columns(title=title[order], title_se=share_error(title[order], runs))


def _plain(values: Floats) -> np.ndarray:
    """Whole numbers as integers, so that a table shows 12 and not 12.000."""
    return values.astype(np.int64) if (values % 1 == 0).all() else values


def _note_doubts(scorer: _Scorer, matches: int) -> None:
    """Say what the table leaves out, and what it takes on trust."""
    format, counted = scorer.format, scorer.counted
    if left := matches - len(counted):
        cure = " Raise --games to count more." if not scorer.sheet.teams["champion"].any() else ""
        note(
            f"Under {format.name} the event ends with match {counted[-1].match!r}, which leaves "
            f"out {count(left, 'later match')}.{cure}"
        )
    unknown = np.isnan(np.concatenate([game.kills for game in counted]))
    if unknown.any() and any(stage.kill_points for stage in format._stages()):
        note(
            "The event has no kills, so only places score."
            if unknown.all()
            else f"Kills are missing from {count(int(unknown.sum()), 'result')}, and count as 0."
        )
    if tied := sum(len(set(game.places)) < len(game.places) for game in counted):
        note(f"Teams share a place in {count(tied, 'game')}. Each gets that place's points.")
    played = scorer.sheet.teams["games"]
    if len(format.stages) < 2 and (short := int(((played > 0) & (played < len(counted))).sum())):
        note(f"{count(short, 'team')} missed a game, and scored nothing in it.")

"""The leaders, and their chances after each result of their next game."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from placings.tournament.outlook.chances import TITLE, Chances
from placings.tournament.outlook.needs import Need, needs_of
from placings.tournament.outlook.standing import Standing
from placings.tournament.runs import RESULTS, WIN
from placings.tournament.stage import Stage
from placings.tournament.tables.knockout import Knockout
from placings.web.fans import words
from placings.web.fans.needs import need_in_words, win_is_enough

_EACH = 3  # of the favourites, and of the top of the table
_OPEN = (0.01, 0.99)  # outside these, the next game hardly moves a chance


class Leader(NamedTuple):
    team: int
    need: str
    results: list[str]  # that its next game may have
    chances: list[tuple[str, list[str]]]  # a goal, and its chance after each of them


def leaders_of(standing: Standing, chances: Chances, names: Sequence[str]) -> list[Leader]:
    progress = standing.progress
    if progress is None or chances.certain[TITLE].any():
        return []
    alive = [team for team in standing.order if chances.possible[TITLE, team]]
    by_chance = sorted(alive, key=lambda team: -chances.shares[TITLE, team])
    if isinstance(progress, Knockout):
        return [_in_knockout(progress, chances, team, names) for team in by_chance[: _EACH + 1]]
    needs = needs_of(progress)
    at_the_top = [team for team in alive if team in needs and needs[team].has_begun][:_EACH]
    on_match_point = [team for team, need in needs.items() if need.to_match_point <= 0]
    chosen = {*by_chance[:_EACH], *at_the_top, *on_match_point}
    two_sided = "draws" in standing.table
    return [
        _in_table(progress.stages, chances, team, needs.get(team), names, two_sided)
        for team in by_chance
        if team in chosen
    ]


def _in_knockout(cup: Knockout, chances: Chances, team: int, names: Sequence[str]) -> Leader:
    round, *later = cup.stages[cup.reached[team] - 1 :]
    prize = (
        f"a place in {words.stage_in_a_sentence(later[0], cup.stages)}" if later else "the title"
    )
    rivals = [t for tie in cup.ties if tie.winner is None and team in tie.teams for t in tie.teams]
    against = "".join(f" against {names[other]}" for other in rivals if other != team)
    where = words.stage_in_a_sentence(round, cup.stages)
    need = f"Must win in {where}{against}, for {prize}."
    if round.match_point != 0:  # one game need not decide a tie
        return _with_chances(team, need, {TITLE: "Title"}, chances, two_sided=True)
    share = chances.after_next[WIN, TITLE, team]
    if np.isnan(share):
        return Leader(team, need, [], [])
    after_a_win = _in_words(share) if later else "champion"
    return Leader(team, need, ["Win", "Defeat"], [("Title", [after_a_win, "out"])])


def _in_table(
    stages: Sequence[Stage],
    chances: Chances,
    team: int,
    need: Need | None,
    names: Sequence[str],
    two_sided: bool,
) -> Leader:
    if need is None:
        ahead = [stage for stage in stages if chances.certain[stage.number - 1, team]]
        where = words.stage_in_a_sentence(ahead[-1], stages) if ahead else "the next stage"
        return _with_chances(team, f"Plays next in {where}.", {TITLE: "Title"}, chances, two_sided)
    goals = {TITLE: "Title"}
    if _OPEN[0] < chances.shares[need.goal, team] < _OPEN[1] and need.goal != TITLE:
        goals = {need.goal: words.stage_title(stages[need.goal], stages)} | goals
    is_sure = bool(chances.certain[need.goal, team])
    sentence = need_in_words(need, stages, names[need.rival], is_sure, two_sided)
    if not need.games_left:
        return Leader(team, sentence, [], [])
    clinches = need.goal == TITLE and win_is_enough(need)
    return _with_chances(team, sentence, goals, chances, two_sided, clinches)


def _with_chances(
    team: int,
    need: str,
    goals: dict[int, str],
    chances: Chances,
    two_sided: bool,
    clinches: bool = False,
) -> Leader:
    """`clinches` says that a win makes it champion."""
    headings = ("Win", "Draw", "Defeat") if two_sided else ("Win", "Top half", "Bottom half")
    seen = [result for result in RESULTS if not np.isnan(chances.after_next[result, TITLE, team])]
    rows = []
    for goal, title in goals.items() if len(seen) > 1 else ():
        # A better result is never worse, so any other order is the noise of the runs.
        cells = [_in_words(share) for share in np.sort(chances.after_next[seen, goal, team])[::-1]]
        if clinches and WIN in seen:
            cells[0] = "champion"
        rows.append((title, cells))
    return Leader(team, need, [headings[result] for result in seen], rows)


def _in_words(share: float) -> str:
    """It comes from a part of the runs only, so it has no tenths."""
    if share < _OPEN[0]:
        return "<1%"
    return ">99%" if share > _OPEN[1] else f"{share:.0%}"

"""The leaders, and their chances after each result of their next game."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from placings.tournament.outlook.chances import TITLE, Chances
from placings.tournament.outlook.needs import Need, needs_of
from placings.tournament.outlook.standing import Standing
from placings.tournament.runs import POOR, RESULTS, WIN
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
    own, against, theirs = 0.0, "", 0.0  # until the tie begins
    for tie in cup.ties:
        if tie.winner is None and team in tie.teams:
            side = tie.teams.index(team)
            own, theirs = tie.points[side], tie.points[1 - side]
            against = f" against {names[tie.teams[1 - side]]}"
    where, prize = words.stage_in_a_sentence(round, cup.stages), "the title"
    if later:
        prize = f"a place in {words.stage_in_a_sentence(later[0], cup.stages)}"
    need = f"Must win the tie{against} in {where}, for {prize}."
    mark, settled = math.inf if round.match_point is None else round.match_point, {}
    if own >= mark > 0:
        need += " One more win does it."
    if own >= mark and not later:
        settled[WIN] = "champion"
    if theirs >= mark:
        settled[POOR] = "out"
    return _with_chances(team, need, {TITLE: "Title"}, chances, True, {TITLE: settled})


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
        return _with_chances(
            team, f"Plays next in {where}.", {TITLE: "Title"}, chances, two_sided, {}
        )
    goals = {TITLE: "Title"}
    if _OPEN[0] < chances.shares[need.goal, team] < _OPEN[1] and need.goal != TITLE:
        goals = {need.goal: words.stage_title(stages[need.goal], stages)} | goals
    is_sure = bool(chances.certain[need.goal, team])
    sentence = need_in_words(need, stages, names[need.rival], is_sure, two_sided)
    if not need.games_left:
        return Leader(team, sentence, [], [])
    settles = {WIN: "champion" if need.goal == TITLE else "through"} if win_is_enough(need) else {}
    return _with_chances(team, sentence, goals, chances, two_sided, {need.goal: settles})


def _with_chances(
    team: int,
    need: str,
    goals: dict[int, str],
    chances: Chances,
    two_sided: bool,
    settled: Mapping[int, Mapping[int, str]],
) -> Leader:
    """`settled` has a word for each goal and result that leaves nothing to chance."""
    headings = ("Win", "Draw", "Defeat") if two_sided else ("Win", "Top half", "Bottom half")
    seen = [result for result in RESULTS if not np.isnan(chances.after_next[result, TITLE, team])]
    rows = []
    for goal, title in goals.items() if len(seen) > 1 else ():
        # A better result is never worse, so any other order is the noise of the runs.
        shares = np.sort(chances.after_next[seen, goal, team])[::-1]
        words_for = settled.get(goal, {})
        pairs = zip(seen, shares, strict=True)
        rows.append((title, [words_for.get(result) or _in_words(share) for result, share in pairs]))
    return Leader(team, need, [headings[result] for result in seen], rows)


def _in_words(share: float) -> str:
    """It comes from a part of the runs only, so it has no tenths."""
    if share < _OPEN[0]:
        return "<1%"
    return ">99%" if share > _OPEN[1] else f"{share:.0%}"

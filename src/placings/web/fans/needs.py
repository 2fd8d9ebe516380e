"""What a team needs from its next game, in a sentence or two."""

import math
from collections.abc import Sequence

from placings.errors import count
from placings.tournament.outlook.chances import TITLE
from placings.tournament.outlook.needs import Need
from placings.tournament.stage import Stage
from placings.web.fans.words import ordinal, points, stage_in_a_sentence

_MANY_KILLS = 12  # in one game; more are no plan


def need_in_words(
    need: Need, stages: Sequence[Stage], rival: str, is_sure: bool, two_sided: bool
) -> str:
    goal = "the title" if need.goal == TITLE else stage_in_a_sentence(stages[need.goal], stages)
    if is_sure:
        return f"Already sure of a place in {goal}."
    if need.to_match_point <= 0:
        prize = "the title" if need.goal == TITLE else "first place"
        return f"On match point: a win in the next game takes {prize}."
    if math.isfinite(need.to_match_point):
        short = f"Needs {points(need.to_match_point)} to reach match point, and then a win."
        return f"{short} {_way_to_match_point(need)}".strip()
    target = "first place" if need.places == 1 else f"a top-{need.places} finish"
    if stages[1:]:
        target += f" in {stage_in_a_sentence(need.stage, stages)}"
    target += " to take the title" if need.goal == TITLE else f" to go on to {goal}"
    if not need.has_begun and not need.lead:
        return f"Needs {target}, and starts level with the rest."
    aim = "" if need.goal == TITLE else f"Needs {target}."
    return f"{aim} {_position(need, rival)} {_way_to_be_sure(need, two_sided)}".strip()


def win_is_enough(need: Need) -> bool:
    return need.to_match_point <= 0 or _worth(need.stage, place=1) > need.to_be_sure


def _worth(stage: Stage, place: int) -> float:
    """The fewest points that a place adds to a team's total."""
    by_place = stage.points[place - 1] if place <= len(stage.points) else 0
    return 0 if stage.best_games else by_place * min(stage.factors)


def _position(need: Need, rival: str) -> str:
    if need.places > 1:
        rival += f" in {ordinal(need.places + (need.position <= need.places))}"
    gap = f"level with {rival}"
    if need.lead:
        gap = f"{points(abs(need.lead))} {'ahead of' if need.lead > 0 else 'behind'} {rival}"
    left = f"with {count(need.games_left, 'game') if need.games_left else 'no game'} left"
    when = left if need.stage.fixed else "before match point is set"
    return f"Now {ordinal(need.position)}, {gap}, {when}."


def _way_to_be_sure(need: Need, two_sided: bool) -> str:
    stage, for_a_win = need.stage, _worth(need.stage, place=1)
    if not need.games_left:
        return "It is up to the others now."
    if two_sided and for_a_win and stage.draw_points * min(stage.factors) > need.to_be_sure:
        return "A draw in the next game is enough."
    if win_is_enough(need):
        return "A win in the next game makes it certain."
    if 0 <= need.to_be_sure < for_a_win * need.games_left:
        return f"{math.floor(need.to_be_sure / for_a_win) + 1} more wins make it certain."
    if need.games_left == 1 and need.lead < 0:
        return "Must make that up in one game."
    return ""


def _way_to_match_point(need: Need) -> str:
    stage, for_a_win = need.stage, _worth(need.stage, place=1)
    if not for_a_win:
        return ""
    if for_a_win >= need.to_match_point:
        worst = 1
        while _worth(stage, worst + 1) >= need.to_match_point:
            worst += 1
        result = "A win" if worst == 1 else f"{ordinal(worst)} or better"
        return f"{result} in the next game gets there."
    from_kills = (need.to_match_point - for_a_win) / min(stage.factors)
    cap = math.inf if stage.kill_cap is None else stage.kill_cap
    if from_kills <= min(cap, _MANY_KILLS * stage.kill_points):
        kills = count(math.ceil(from_kills / stage.kill_points), "kill")
        return f"A win with {kills} in the next game gets there."
    return "So the next game is for points, and cannot decide it."

"""Stages, points and chances in a fan's words."""

import re
from collections.abc import Sequence

from placings.errors import count
from placings.tournament.keys import SCORE_TIE_BREAKS
from placings.tournament.outlook.chances import Chances
from placings.tournament.outlook.reading_out import percent, settled
from placings.tournament.stage import Stage
from placings.tournament.tables.ranking import Figures

_BY_PLACE = ("wins", "place_points", "best_place", "mean_place", "last_place")
_LONG_WORD = 9  # letters, from which one does not fit above a column on a phone
_TIE_BREAKS = {
    "score_for": "total score",
    "mean_kills": "kills a game",
    "place_points": "points for places",
    "best_game": "best single game",
    "mean_place": "average place",
    "last_place": "place in the last game",
}


def stage_title(stage: Stage, stages: Sequence[Stage]) -> str:
    """`Elimination 1` for elimination-1."""
    if not stage.named:
        last = "Final" if stages[1:] else "Table"
        return last if stage is stages[-1] else f"Stage {stage.number}"
    name = re.sub(r"_|-(?=\d|of-)", " ", stage.name)
    return name[0].upper() + name[1:]


def abbreviated(title: str) -> str:
    """`Elim. 1` for Elimination 1."""
    return re.sub(rf"(\w{{4}})\w{{{_LONG_WORD - 4},}}", r"\1.", title).replace(
        ". ", ".\N{NO-BREAK SPACE}"
    )


def stage_in_a_sentence(stage: Stage, stages: Sequence[Stage]) -> str:
    """`the final`, but `Elimination 1`."""
    title = stage_title(stage, stages)
    return (
        f"the {title[0].lower()}{title[1:]}"
        if re.search("(?i)finals?$|^round of", title)
        else title
    )


def number(value: float) -> str:
    return f"{value:z,.2f}".rstrip("0").rstrip(".").replace("-", "−")


def points(value: float) -> str:
    return "1 point" if value == 1 else f"{number(value)} points"


def ordinal(place: int) -> str:
    endings = {} if place % 100 in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}
    return f"{place}{endings.get(place % 10, 'th')}"


def share_in_words(share: float, runs: int) -> str:
    """Tenths only where they matter: near nothing, and near certainty."""
    return f"{share:.0%}" if 0.0995 <= share <= 0.99 else percent(share, runs)


def chance(chances: Chances, goal: int, team: int) -> str:
    return settled(chances, goal, team) or share_in_words(chances.shares[goal, team], chances.runs)


def scoring(stage: Stage, figures: Figures) -> str:
    """How a game scores, and what parts teams that are level."""
    by_place = [number(each) for each in stage.points]
    if stage.use_score:
        sentences = ["A game’s points are its score."]
    elif figures.draws:
        win, loss = (*stage.points, 0, 0)[:2]
        lost = f", a defeat {number(loss)}" * bool(loss)
        sentences = [f"A win is worth {points(win)}{lost} and a draw {number(stage.draw_points)}."]
    else:
        sentences = [f"From first place down, a game gives {', '.join(by_place)} points."] * bool(
            by_place
        )
    if stage.kill_points and not stage.use_score:
        cap = "" if stage.kill_cap is None else f", up to {number(stage.kill_cap)} in a game"
        sentences.append(f"A kill gives {number(stage.kill_points)}{cap}.")
    if set(stage.factors) != {1}:
        sentences.append(f"An event’s games count × {', '.join(map(number, stage.factors))}.")
    if stage.best_games:
        sentences.append(f"Only the best {count(stage.best_games, 'game')} of each event count.")
    # Those that the results give nothing to go by are left out.
    idle = [*SCORE_TIE_BREAKS] * (not figures.scores) + [*_BY_PLACE] * (not figures.wins)
    idle += ["kills", "mean_kills"] * (figures.draws and not stage.kill_points)
    if used := [name for name in stage.tie_breaks if name not in idle]:
        names = [_TIE_BREAKS.get(name, name.replace("_", " ")) for name in used]
        sentences.append(f"Ties go by {', then '.join(names)}.")
    return " ".join(sentences)


def ending(stage: Stage, is_last: bool) -> str:
    """How a stage with a match point is won."""
    prize = "is champion" if is_last else "comes first"
    if stage.match_point is not None:
        rule = (
            f"Whoever starts a game on {points(stage.match_point)} or more, and wins it, {prize}."
        )
    else:
        lead = points(stage.match_point_lead or 0)
        rule = (
            f"After game {stage.match_point_after}, match point is set {lead} above the leader. "
            f"Whoever starts a game there, and wins it, {prize}."
        )
    return rule + f" Failing that, the leader after game {stage.games} {prize}." * bool(stage.games)

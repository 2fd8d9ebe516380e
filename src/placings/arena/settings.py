"""An arena's settings, checked."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from placings import checks
from placings.errors import PlacingsError, count

MAX_PLAYERS = 10_000
MAX_SKILL = 1e12
MAX_SHRINK_RATE = 20
DISTRIBUTIONS = ("uniform", "normal", "exponential")
LOOT = ("off", "random", "skilful")
PENALTY_RULES = ("flat", "published", "skilful")
CHOICES = {"loot": LOOT, "penalty_rule": PENALTY_RULES}


@dataclass(frozen=True)
class ArenaSettings:
    """The rules of a game. `Arena` describes them, and adds the ways of playing."""

    players: int = None  # type: ignore[assignment]
    skills: str | Sequence[float] = "exponential"
    shrink: bool = True
    shrink_rate: float = 0.5
    terrain: bool = False
    skill_weight: float = 1.0
    skilful_movement: bool = False
    skilful_terrain: bool = False
    loot: str = "off"
    penalty: float = 0.0
    penalty_rule: str = "flat"
    squad: int = 1

    def __post_init__(self) -> None:
        def settle(name: str, check: Any, *limits: object) -> None:
            object.__setattr__(self, name, check(name, getattr(self, name), *limits))

        if isinstance(self.skills, str):
            settle("skills", checks.choice, DISTRIBUTIONS)
        else:
            settle("skills", _own_skills)
        players = 100 if isinstance(self.skills, str) else len(self.skills)
        if self.players is None:
            object.__setattr__(self, "players", players)
        settle("players", checks.whole, 2, MAX_PLAYERS)
        settle("squad", checks.whole, 1, MAX_PLAYERS // 2)
        settle("shrink_rate", checks.number, 0, MAX_SHRINK_RATE)
        for name in ("skill_weight", "penalty"):
            settle(name, checks.number)
        for name in ("shrink", "terrain", "skilful_movement", "skilful_terrain"):
            settle(name, checks.switch)
        for name, known in CHOICES.items():
            settle(name, checks.choice, known)
        if not isinstance(self.skills, str) and self.players != players:
            raise PlacingsError(
                f"players is {self.players}, but there are {count(players, 'skill')}. "
                "Leave players out."
            )
        if self.players % self.squad or self.players < 2 * self.squad:
            fitting = max(2, self.players // self.squad) * self.squad
            raise PlacingsError(
                f"{count(self.players, 'player')} do not make two or more whole squads of "
                f"{self.squad}. Give {count(fitting, 'player')}, or another size of squad."
            )


def _own_skills(name: str, values: Any) -> tuple[float, ...]:
    try:
        skills = np.asarray(values, np.float64)
    except (TypeError, ValueError):
        skills = np.empty(())
    if skills.ndim != 1:
        raise PlacingsError(
            f"{name} must be {', '.join(DISTRIBUTIONS)}, or a list with a number for each player."
        )
    for index in np.flatnonzero(~((skills >= 0) & (skills <= MAX_SKILL)))[:1]:
        raise PlacingsError(
            f"Skill number {index + 1} is {skills[index]:g}. Give numbers from 0 to {MAX_SKILL:g}; "
            "the paper's lie between 0 and 1."
        )
    return tuple(skills.tolist())

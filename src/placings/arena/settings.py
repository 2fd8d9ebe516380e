"""An arena's settings, and the questions that can be put to it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import polars as pl

from placings.arena import checks
from placings.arena.season import season
from placings.arena.series import Series, repeat
from placings.arena.simulation import Design, Simulation, score_designs, summarise
from placings.arena.skills import DISTRIBUTIONS
from placings.arena.state import CHOICES, MAX_PLAYERS
from placings.arena.sweep import combinations
from placings.errors import PlacingsError, count
from placings.jobs import workers

MAX_SKILL = 1e12


@dataclass(frozen=True)
class Arena:
    """The battle royale of Rosenbusch, Röttger and Rosenbusch. The defaults are their stage 2."""

    players: int = None  # type: ignore[assignment]  # 100, or as many as there are skills
    skills: str | Sequence[float] = "exponential"  # a distribution, or one number a player
    shrink: bool = True  # whether a zone closes in
    shrink_rate: float = 0.5  # cells of radius lost a tick
    terrain: bool = False  # whether cells differ in the advantage that they give
    skill_weight: float = 1.0  # skill's share of a combat score; terrain has the rest
    skilful_movement: bool = False  # whether the skilled seek out the best ground
    skilful_terrain: bool = False  # whether the ground's advantage is multiplied by skill
    loot: str = "off"  # or "random", or "skilful"
    penalty: float = 0.0  # the share of a combat score that an attacker loses for moving
    penalty_rule: str = "flat"  # or eased by skill: as "published", or consistently, "skilful"
    squad: int = 1  # players in a squad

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
        settle("shrink_rate", checks.number, 0, 20)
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

    @classmethod
    def extended(cls, **changes: Any) -> Self:
        """The paper's extended design, in which skill counts in the most ways."""
        design: dict[str, Any] = {
            "terrain": True,
            "skill_weight": 0.5,
            "skilful_movement": True,
            "skilful_terrain": True,
            "loot": "skilful",
            "penalty": 0.33,
            "penalty_rule": "published",
        }
        return cls(**design | changes)

    def simulate(
        self,
        games: int = 10_000,
        seed: int = 0,
        *,
        threads: int | None = None,
        cluster: str | None = None,
    ) -> Simulation:
        """Play `games` games, each with a new field of players."""
        with workers(threads, cluster) as executor:
            return Simulation(self, seed, score_designs([Design(self)], games, seed, executor)[0])

    def sweep(
        self,
        options: Mapping[str, Iterable[Any]],
        games: int = 10_000,
        seed: int = 0,
        *,
        threads: int | None = None,
        cluster: str | None = None,
    ) -> pl.DataFrame:
        """A row of results for each combination of the values in `options`.

        A key is any setting, or `mode`: "battle-royale", "knockout" or "round-robin".
        """
        labels, designs = combinations(self, options)
        with workers(threads, cluster) as executor:
            return labels.hstack(summarise(score_designs(designs, games, seed, executor)))

    def repeat(
        self,
        games: int = 500,
        runs: int = 1_000,
        seed: int = 0,
        *,
        threads: int | None = None,
        cluster: str | None = None,
    ) -> Series:
        """Play a series of `games` games with the same players, for each of `runs` fields."""
        with workers(threads, cluster) as executor:
            return repeat(self, games, runs, seed, executor)

    def season(
        self,
        games: int = 1_000,
        seed: int = 0,
        *,
        pool: int | None = None,
        newcomers: float = 0.02,
        threads: int | None = None,
        cluster: str | None = None,
    ) -> pl.DataFrame:
        """A tidy log with each player's true `skill`.

        Lobbies and squads are drawn at random from `pool` players, by default ten lobbies' worth,
        or those whose skills were given. The share `newcomers` of seats goes to new players, who
        each take over from one who retires.
        """
        with workers(threads, cluster) as executor:
            return season(self, games, pool, newcomers, seed, executor)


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

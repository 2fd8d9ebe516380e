"""The questions that can be put to an arena."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Self

import polars as pl

from placings.arena.season import season
from placings.arena.series import Series, repeat
from placings.arena.settings import ArenaSettings
from placings.arena.simulation import Design, Simulation, score_designs, summarise
from placings.arena.sweep import combinations
from placings.jobs import workers


@dataclass(frozen=True)
class Arena(ArenaSettings):
    """The battle royale of Rosenbusch, Röttger and Rosenbusch. The defaults are their stage 2.

    Args:
        players: From 2 to 10,000. By default 100, or as many as there are `skills`.
        skills: `"uniform"`, `"normal"` or `"exponential"`, drawn anew for each game; or a number
            for each player. Squads are then neighbours in the list, and a skill above 1 counts in
            full in fights, and as 1 in chances and loot.
        shrink: Whether a zone closes in.
        shrink_rate: The cells of radius that it loses a tick.
        terrain: Whether cells differ in the advantage that they give.
        skill_weight: Skill's share of a combat score, from 0 to 1. Terrain has the rest.
        skilful_movement: Whether the skilled seek out the best ground.
        skilful_terrain: Whether the ground's advantage is multiplied by skill.
        loot: What a won fight does to skill: `"off"`, `"random"`, or `"skilful"`, under which the
            skilled gain more often.
        penalty: The share of a combat score that an attacker loses for moving.
        penalty_rule: `"flat"`, or eased by skill: as `"published"`, or consistently, `"skilful"`.
        squad: Players in a squad, which moves and fights as one.
    """

    @classmethod
    def extended(cls, **changes: Any) -> Self:
        """The paper's extended design, in which skill counts in the most ways.

        Args:
            **changes: Any arguments of `Arena`, in place of the design's.
        """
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
        """Play many games, each with a new field of players, and see how far places follow skill.

        Args:
            games: How many, up to 20 million.
            seed: The same seed gives the same games, wherever they run.
            threads: How many to use. By default one for each core.
            cluster: The address of a Dask scheduler, to run there instead.
        """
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
        """A row of `Simulation.table` for each combination of some settings.

        Args:
            options: The values to try, such as `{"players": [10, 100]}`. A key is any argument of
                `Arena`, or `mode`: `"battle-royale"`, `"knockout"` or `"round-robin"`.
            games: How many to play with each combination.
            seed: The same seed gives the same games, wherever they run.
            threads: How many to use. By default one for each core.
            cluster: The address of a Dask scheduler, to run there instead.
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
        """Play series of games with the same players, and see when the best one leads.

        Args:
            games: The length of a series, up to 100,000.
            runs: How many series, each with a new field of players.
            seed: The same seed gives the same games, wherever they run.
            threads: How many to use. By default one for each core.
            cluster: The address of a Dask scheduler, to run there instead.
        """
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
        """A tidy log with each player's true skill: `match time team player rank kills skill`.

        Args:
            games: How many matches it has.
            seed: The same seed gives the same games, wherever they run.
            pool: The active players, from whom lobbies and squads are drawn at random. By default
                ten lobbies' worth, or those whose skills were given.
            newcomers: The share of seats that go to new players, who each replace one who retires.
            threads: How many to use. By default one for each core.
            cluster: The address of a Dask scheduler, to run there instead.
        """
        with workers(threads, cluster) as executor:
            return season(self, games, pool, newcomers, seed, executor)

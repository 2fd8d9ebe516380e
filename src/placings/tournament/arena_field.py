"""Teams whose games are played in the arena."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from placings.arena import Arena
from placings.arena import game as arena_game
from placings.arena.chance import reseed
from placings.arena.skills import draw_skills
from placings.arena.state import MAX_PLAYERS, Game, new_game
from placings.errors import PlacingsError
from placings.kernels import Floats, Ints, kernel
from placings.tournament.runs import Draw, Kernels, compile_field


class _Source(NamedTuple):
    game: Game
    skills: Floats  # [runs, players]
    lobby: Floats  # the skills of those in one game
    kills: Ints  # and their kills


@kernel
def _play(
    source: _Source,
    row: int,
    members: Ints,
    key: np.uint64,
    number: int,
    places: Ints,
    kills: Floats,
) -> None:
    squad = source.game.squad
    players = len(members) * squad
    for seat in range(players):
        source.lobby[seat] = source.skills[row, members[seat // squad] * squad + seat % squad]
    reseed(source.game, key, number)
    arena_game.play(source.game, source.lobby[:players], places, source.kills[:players])
    kills[:] = 0
    for seat in range(players):
        kills[seat // squad] += source.kills[seat]


_KERNELS = compile_field(_play)


@dataclass(frozen=True)
class ArenaEntrants:
    """Each run draws its players anew, unless the arena has skills of its own."""

    arena: Arena

    @property
    def teams(self) -> int:
        return self.arena.players // self.arena.squad

    @property
    def seconds(self) -> float:
        return 2e-6 if self.arena.shrink and self.arena.shrink_rate >= 0.1 else 2e-5

    def draw(self, seed: int, first: int, runs: int) -> Draw:
        skills = draw_skills(self.arena, runs, seed, first)
        players = self.arena.players
        source = _Source(new_game(self.arena), skills, np.empty(players), np.empty(players, "i4"))
        return Draw(skills.reshape(runs, self.teams, -1).mean(axis=2), source)

    @property
    def kernels(self) -> Kernels:
        return _KERNELS


@dataclass(frozen=True)
class ArenaField:
    """The format sets the number and size of the teams, unless the arena has skills of its own."""

    arena: Arena

    @property
    def names(self) -> list[str] | None:
        if isinstance(self.arena.skills, str):
            return None
        return [str(number) for number in range(1, ArenaEntrants(self.arena).teams + 1)]

    def __str__(self) -> str:
        skills = self.arena.skills if isinstance(self.arena.skills, str) else "the given"
        return f"the arena, with {skills} skills"

    def entrants(
        self, lobby: int | None, squad: int | None, groups: int
    ) -> tuple[ArenaEntrants, list[str]]:
        """The field for a format of this shape, and what its user should know."""
        own = ArenaEntrants(self.arena)
        squad = squad or self.arena.squad
        if self.names:
            remark = f"its teams of {squad} give way to the arena's, of {self.arena.squad}"
            return own, [remark] if squad != self.arena.squad else []
        players = (lobby or own.teams) * groups * squad
        if players > MAX_PLAYERS:
            raise PlacingsError(
                f"lobby × groups × squad makes {players:,} players. "
                f"The arena takes at most {MAX_PLAYERS:,}."
            )
        # A size that is not the default was asked for, so it is not dropped in silence.
        remarks = [
            f"it has {name}={size}, in place of the arena's {getattr(self.arena, name)}"
            for name, size in (("players", players // groups), ("squad", squad))
            if getattr(self.arena, name) not in (size, getattr(Arena(), name))
        ]
        return ArenaEntrants(replace(self.arena, players=players, squad=squad)), remarks

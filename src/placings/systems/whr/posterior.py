"""The log posterior of all ratings at once: the time model plus the likelihood."""

import numpy as np

from placings.kernels import Floats
from placings.systems.whr.duels import Duels
from placings.systems.whr.games import Games
from placings.systems.whr.lobbies import Lobbies
from placings.systems.whr.timeline import (
    Blocks,
    Nodes,
    Prior,
    block_variances,
    factorise,
    multiply_prior,
    solve_blocks,
    weigh_prior,
)


class Posterior:
    """`weigh` fixes a point; the other methods use the curvature there."""

    def __init__(self, games: Games, nodes: Nodes, prior: Prior) -> None:
        # The likelihood has a part for each kind of match that there is.
        is_duel = np.diff(games.first_rows()) == 2
        self._parts: list[Duels | Lobbies] = []
        if is_duel.any():
            self._parts.append(Duels.of(games, nodes.of_row, np.flatnonzero(is_duel)))
        if not is_duel.all():
            self._parts.append(Lobbies.of(games, nodes.of_row, np.flatnonzero(~is_duel)))
        self._whole_prior = prior
        size = len(prior.previous)
        # Both diagonals leave out the random walk, whose curvature is `Prior.stiffness`.
        self._prior_curvature = np.empty(size)
        self._curvature = np.empty(size)
        self._blocks = Blocks(gain=np.empty(size), slack=np.empty(size), final=np.empty(size))
        self.restrict(len(games.day), size)

    def restrict(self, matches: int, nodes: int) -> None:
        """From now on, know of only the first `matches`, which hold the first `nodes`."""
        self._prior = self._whole_prior.until(nodes)
        # Each part is paired with the number of its own matches that are among those.
        self._seen = [(part, int(np.searchsorted(part.match, matches))) for part in self._parts]

    def weigh(self, rating: Floats, gradient: Floats) -> float:
        """The log posterior at `rating`, up to a constant. Sets its `gradient`."""
        value = weigh_prior(self._prior, rating, gradient, self._prior_curvature)
        self._curvature[: len(rating)] = self._prior_curvature[: len(rating)]
        for part, count in self._seen:
            value += part.weigh(count, rating, gradient, self._curvature)
        factorise(self._prior, self._curvature, self._blocks)
        return value

    def multiply(self, vector: Floats, out: Floats) -> None:
        """Set `out` to the negative Hessian times `vector`."""
        multiply_prior(self._prior, self._prior_curvature, vector, out)
        for part, count in self._seen:
            part.multiply(count, vector, out)

    def precondition(self, vector: Floats, out: Floats) -> None:
        """Undo `multiply` as far as each player's own block of the Hessian can."""
        solve_blocks(self._prior, self._blocks, vector, out)

    def variances(self) -> Floats:
        """Each node's variance, from its player's own block of the Hessian."""
        variance = self._blocks.final[: len(self._prior.previous)].copy()
        block_variances(self._prior, self._blocks, variance)
        return variance

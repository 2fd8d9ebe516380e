"""Head to head: two players' record against and with each other."""

import numpy as np
import polars as pl

from placings.errors import PlacingsError
from placings.log.match_log import appearances
from placings.ratings.answers.predict import predict
from placings.ratings.names import known_player
from placings.ratings.snapshot import Snapshot


def versus(snapshot: Snapshot, a: str, b: str) -> pl.DataFrame:
    """One row, from the side of `a`."""
    log = snapshot.log
    a, b = known_player(snapshot, a), known_player(snapshot, b)
    if a == b:
        raise PlacingsError(f"Both names stand for {a!r}. Give two players.")
    of_a, of_b = appearances(log, a), appearances(log, b)
    met, in_a, in_b = np.intersect1d(of_a.matches, of_b.matches, return_indices=True)
    own_team, other_team = of_a.teams[in_a], of_b.teams[in_b]
    together = own_team == other_team
    lead = log.place[other_team] - log.place[own_team]
    winner = log.team_start[met] + log.finish[log.team_start[met]]
    won = (log.place[own_team] == log.place[winner]) & ~log.tied()[met]
    last_met = log.matches["time"][int(met[-1])] if log.timed and len(met) else None
    return pl.select(
        player=pl.lit(a),
        opponent=pl.lit(b),
        against=int((~together).sum()),
        ahead=int((lead > 0).sum()),
        tied=int((~together & (lead == 0)).sum()),
        behind=int((lead < 0).sum()),
        together=int(together.sum()),
        won_together=int((together & won).sum()),
        last_met=pl.lit(last_met, pl.Datetime("us", "UTC")),
    ).hstack(_chances(snapshot, a, b))


def _chances(snapshot: Snapshot, a: str, b: str) -> pl.DataFrame:
    """One row of `win`, and of `draw` where two sides can draw."""
    if snapshot.model.noise_model is None:
        return pl.DataFrame({"win": [None]}, {"win": pl.Float64})
    return predict(snapshot, [a, b], None, 1).select("^(win|draw)$").head(1)

"""Load, or compile, every kernel that a request can need."""

import tempfile
from contextlib import suppress
from pathlib import Path

from placings.errors import PlacingsError, without_notes
from placings.league.league import League
from placings.league.running import RunningLeague
from placings.ratings.system import System
from placings.systems.registry import parse_system


def warm_up(system: System | str) -> None:
    """Ask one of everything of a scratch league."""
    names = [str(number) for number in range(60)]
    winners = ["0"] if parse_system(system).duels_only else ["0", "2"]
    teams = [{"rank": 1, "players": winners}, {"rank": 2, "players": ["1"]}]
    with tempfile.TemporaryDirectory() as folder, without_notes():
        path = Path(folder, "scratch.league")
        League.init(path, system).tiers({"low": None, "high": 0})
        with RunningLeague(path) as league:
            for day in 2, 3, 1, 1:  # in order, late, and again
                league.post([{"match": day, "time": f"2025-01-0{day}", "teams": teams}])
            league.void("3")
            if league.tunes_itself:
                league.tuner.start(league.matches)
                league.tuner.wait()
            league.player("0")
            league.profiles(["0", "stranger"]).table()
            ratings = league.ratings()
    with without_notes(), suppress(PlacingsError):  # a system may give no chances, or rate duels
        ratings.table(active_days=1)
        ratings.predict(names[:2])
        ratings.balance(names[:2])
        ratings.matchmake([(name, name, 0) for name in names])
        ratings.predict(names[:3], top=2)
        ratings.balance(names[:16])
        ratings.matchmake([(name, name, 0) for name in names], squad=2)

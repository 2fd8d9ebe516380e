"""Each task runs a part of placings on a tiny made-up log, so that its kernels get compiled."""

import tempfile
from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial
from itertools import product
from pathlib import Path

import numpy as np
import polars as pl

import placings
from placings.engine import engine_of
from placings.engine.lobby import Lobby
from placings.engine.rater import Rater
from placings.engine.rater.workspace import workspace_for
from placings.engine.replay import NO_MATCHES, Columns
from placings.forecast.pairs import Forecast, NoiseModel
from placings.kernels import bound, read_only
from placings.kernels.cache import expect_on_disk
from placings.log import MatchLog
from placings.log.league.rules import Tiers
from placings.systems.registry import SYSTEMS, parse_system


@cache
def _rows(teams: int = 3, size: int = 2) -> pl.DataFrame:
    chance, matches, seats = np.random.default_rng(0), 30, teams * size
    match, team = np.arange(matches * seats) // seats, np.arange(matches * seats) % seats // size
    return pl.DataFrame(
        {
            "match": match,
            "time": np.datetime64("2025-01-01") + match // 3,
            "team": team,
            "player": chance.random((matches, seats + 2)).argsort()[:, :seats].ravel(),
            "rank": chance.random((matches, teams)).argsort()[match, team] + 1,
            "kills": chance.poisson(1, len(match)),
            "club": team,
        }
    )


@cache
def _log(teams: int = 3, size: int = 2) -> MatchLog:
    return placings.read(_rows(teams, size))


def _forecast() -> Forecast:
    strength, doubt, noise = np.ones((3, _log().teams.height))
    return Forecast(strength, doubt, noise, NoiseModel())


def _rater(system: str) -> Rater:
    """With no log, whose own kernels would take a second more."""
    engine = engine_of(parse_system(system))
    return Rater(engine.model, engine.start())


def _update(system: str) -> None:
    """The larger half of a replay, which the replay asks for last."""
    rater = _rater(system)
    room = workspace_for(rater.model, rater.now, 0, 0)
    own, no_results = rater.own_arrays(NO_MATCHES), Columns().results
    lobby = Lobby(room.ranked, room.players, room.stats, room.now[0], no_results, 0, own)
    bound(type(rater.model.system).update, room.settings[0], lobby)


def _replay(system: str, wait_for: Callable[[str], None]) -> None:
    rater = _rater(system)
    expect_on_disk(type(rater.model.system).update, partial(wait_for, f"update {system}"))
    rater.load_walk()


def _sweeps() -> None:
    from placings.engine.pools import linked
    from placings.jobs import Threads
    from placings.systems.royale.smoother.anderson import Anderson, Track
    from placings.systems.royale.smoother.arrivals import ARRIVAL, smooth_arrivals
    from placings.systems.royale.smoother.messages import sweep_back

    nothing, nobody = np.zeros((0, 0)), read_only([], np.int32)
    sweep_back(1.0, nobody, (0, 0), nothing, nothing, nothing, np.zeros(1, np.int64))
    smooth_arrivals(np.zeros(0, ARRIVAL), nobody, nothing, 0.0, 0.0)
    Anderson(Track(np.zeros(2)), [], 3, Threads(1)).step()
    linked(nobody, nobody, 0)


def _long_logs() -> None:
    """What only millions of rows need."""
    from placings.jobs import Threads
    from placings.log.runs import WORTH_COMPILING, take
    from placings.systems.royale.smoother.anderson import Anderson, Track
    from placings.systems.royale.smoother.sweeps import Sweeps

    for values, indices in product((bool, np.int32, np.float64), (np.int32, np.int64)):
        take(np.zeros(1, values), np.zeros(WORTH_COMPILING, indices))
    engine = engine_of(placings.Hindsight(group="club"))
    seated = engine.seat(engine.start(), _log())
    Sweeps(seated, np.float32).back(seated.rater, 0, Threads(1))
    Anderson(Track(np.zeros(2, np.float32)), [], 3, Threads(1)).step()


def _log_loss() -> None:
    from placings.forecast.log_loss import log_loss

    log_loss(_forecast(), _log())


def _metrics() -> None:
    from placings.evaluation.metrics import score_orders

    score_orders(_forecast().strength, _log(), range(1), "log", 0)


def _chances() -> None:
    from placings.evaluation.reliability import reliability
    from placings.forecast.chances import expected_places

    expected_places(_forecast(), *np.zeros((3, 0), int))
    reliability(_forecast(), _log(), 0, 10)


def _kills() -> None:
    from placings.tournament.fields.kills import KillSettings, fit_kills

    fit_kills(_log(), _forecast().strength, held=KillSettings())


def _runs() -> None:
    """Of a tournament between teams that are fitted to a log."""
    from placings.jobs import workers
    from placings.tournament.fields.fitted import equal_entrants
    from placings.tournament.format import stages_of
    from placings.tournament.runs import Plan, play_runs
    from placings.tournament.scoreboard import new_scoreboard

    board = new_scoreboard(stages_of(placings.Format.preset("algs")), 20)
    with workers(threads=1) as executor:
        play_runs(equal_entrants(20, 3), Plan(board), 1, 0, "", executor)


def _whr() -> None:
    placings.WHR().fit(_log())


def _rating() -> None:
    placings.WHR().fit(_log(2, 1))
    placings.Hindsight(group="club").fit(_log())
    ratings = placings.Royale().fit(_log())
    ratings.predict(["0", "1", "2"], top=2)
    ratings.balance([str(name) for name in range(14)], 3)
    ratings.matchmake([(name, name, 1e3) for name in "0123"], teams=2, squad=2)
    ratings.live().add(["0", "new"], [1, 2])
    ratings.system.annotate(_rows())
    ratings.system.annotate(_rows(2, 1).with_columns(rank=1))  # draws
    ratings.system.fit(replace(_log(), tiers=Tiers(("low", "high"), (0,)))).table()


def _charts() -> None:
    """No kernel, but as slow to make as one, and kept in the same folder."""
    from placings.web.vega import vega_script

    vega_script()


def _pages() -> None:
    with tempfile.TemporaryDirectory() as folder:
        placings.write_report(placings.compare(_log(), ["elo"]), Path(folder, "report.html"))
        placings.build_site(_log(), Path(folder, "site"), system="elo")


def _service() -> None:
    from placings.service.warm_up import warm_up

    for system in "royale", "royale:group=club":
        warm_up(system)


def _arena() -> None:
    from placings.arena.replay import replay

    arena = placings.Arena(players=6)
    arena.simulate(2).table()
    arena.repeat(2, 2).table()
    arena.season(2)
    arena.sweep({"mode": ["knockout"]}, 2)
    replay(arena, 0)
    placings.compare_formats(["algs"], runs=2)


def _tournaments() -> None:
    ratings = placings.Royale().fit(_log())
    placings.compare_formats(["algs"], placings.Field(ratings), runs=2)
    # Of solos, since the partners of the other log change, and its table has no chances.
    placings.standings("algs", _log(3, 1), after=1, runs=2, system="royale")
    placings.standings("algs", _log(), season="2025")


_TASKS: dict[str, Callable[[], None]] = {
    each.__name__.removeprefix("_"): each
    for each in (
        *(_arena, _runs, _whr, _sweeps, _metrics, _log_loss, _chances, _kills, _charts),
        *(_tournaments, _rating, _pages, _service, _long_logs),
    )
}


def every_task() -> list[str]:
    """In an order in which few need a kernel that another is still compiling."""
    settings = {"column": ":name=club"}
    # hindsight has the walk of royale.
    replays = [name + settings.get(name, "") for name in SYSTEMS if name != "hindsight"]
    return [
        *(f"replay {s}" for s in ("royale:group=club", *replays)),
        *_TASKS,
    ]


def run(task: str, wait_for: Callable[[str], None] = lambda task: None) -> None:
    """`wait_for` is to return when no other process is at work on the task that it is given."""
    name, _, system = task.partition(" ")
    if name == "replay":
        _replay(system, wait_for)
    elif name == "update":
        _update(system)
    else:
        _TASKS[name]()

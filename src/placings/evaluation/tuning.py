"""Find the settings under which a system predicts a log best."""

from dataclasses import fields

from placings.engine import engine_of
from placings.engine.calibration import calibrate
from placings.engine.level import with_list_centred
from placings.engine.settings import tunable
from placings.engine.starting.lists import start_for
from placings.errors import note
from placings.jobs import workers
from placings.log import MatchLog
from placings.log.match_log import check_log
from placings.ratings.system import System
from placings.systems.registry import ONLINE_DEFAULT, parse_system


def tune(
    log: MatchLog,
    system: System | str | None = None,
    *,
    threads: int | None = None,
    cluster: str | None = None,
) -> System:
    """`system` with the settings that give the lowest log loss on `log`.

    `str` of the result can be pasted as a SYSTEM.

    Args:
        log: The matches, from `placings.read`.
        system: Settings that it was given stay as they are. By default a league's, or `royale`.
        threads: How many to use; by default one for each core.
        cluster: The address of a Dask scheduler, to run on instead.
    """
    check_log(log, "tune")
    # A league spells out every setting, which would leave none to choose.
    chosen = parse_system(system or log.system or ONLINE_DEFAULT)
    if not system:
        chosen = type(chosen)(
            **{
                f.name: getattr(chosen, f.name)
                for f in fields(chosen)
                if "setting" not in f.metadata
            }
        )
    engine = engine_of(chosen)
    engine.model.check(log)
    if not tunable(chosen):
        note(f"{chosen.key} has no settings left to tune.")
    start = start_for(chosen, log)
    with workers(threads, cluster) as executor:
        tuned = calibrate(chosen, tunable(chosen), log, start, executor)
    if engine.model.level_setting not in tunable(chosen) or len(start.pool):
        return tuned
    return with_list_centred(tuned, log)

"""Find the settings under which a system predicts a log best."""

from placings.errors import note
from placings.jobs import workers
from placings.log import MatchLog
from placings.log.match_log import check_log
from placings.systems.calibration import calibrate
from placings.systems.registry import DEFAULT, parse_system
from placings.systems.system import System


def tune(
    log: MatchLog,
    system: System | str | None = None,
    *,
    threads: int | None = None,
    cluster: str | None = None,
) -> System:
    """`system` with the settings that give the lowest log loss on `log`.

    Settings that were given stay as they are. `str` of the result can be pasted as a SYSTEM.
    """
    check_log(log, "tune")
    # A league spells out every setting, which would leave none to choose.
    chosen = parse_system(system or (log.system or DEFAULT).partition(":")[0])
    chosen._check(log)
    if not chosen._free():
        note(f"{chosen.key} has no settings left to tune.")
    with workers(threads, cluster) as executor:
        tuned = calibrate(chosen, chosen._free(), log, chosen._start(), executor)
    if chosen._free() and tuned._values == chosen._values:
        note(f"{chosen.key}: no settings near the defaults predict these matches clearly better.")
    return tuned

"""The site as a league has it at one moment, made whole or from the edition before."""

import hashlib
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from placings.addresses import DatabaseUrl
from placings.engine.offsets import with_bots_anonymous
from placings.engine.state import State
from placings.errors import PlacingsError
from placings.kernels import Ints
from placings.league import index
from placings.league.database import Stamp, transaction
from placings.league.index import END, START, Position
from placings.league.ledger import DISPLAY, Ledger
from placings.league.settings import system_of
from placings.log import MatchLog
from placings.log.match_log import join_logs
from placings.log.moments import DAY
from placings.web.pages import code_version
from placings.web.site.context import SiteContext
from placings.web.site.making import site_after, site_of, stored_points

# These are judgements, in rows of results.
SMALL = 20_000  # up to which a whole edition takes about as long as an added one
MOST_ROWS = 10_000_000  # so that a mistake does not fill the memory of a studio's server
_CHECKPOINTS = 16  # from which a late or voided result is rated again


@dataclass(frozen=True, eq=False)
class Edition:
    path: Path | DatabaseUrl
    stamp: Stamp
    ledger: Ledger  # with no results
    site: SiteContext
    checkpoints: tuple[State, ...]  # after some of its matches, the earliest first

    @property
    def is_small(self) -> bool:
        return len(self.site.log.player) <= SMALL

    @property
    def serials(self) -> Ints:
        assert self.site.serials is not None
        return self.site.serials

    def with_study(self, study: SiteContext) -> "Edition":
        """With the slow parts of `study`, and so with another version."""
        version = _version(self.stamp, study.version)
        return replace(self, site=replace(self.site, earlier_study=study, edition=version))


def whole_edition(path: Path | DatabaseUrl) -> Edition:
    with transaction(path) as database:
        _check_size(index.rows_that_count(database))
        stamp, ledger = Stamp.of(database), Ledger.read(database)
    if ledger.counted["time"].has_nulls():
        raise PlacingsError(f"{path}: its matches have no times, and a live site needs them.")
    try:
        points = stored_points(ledger.rules)
    except PlacingsError:  # their file may have moved. The keeper's page says so
        points = None
    system, title = system_of(ledger, path), ledger.chosen.get("title") or path.stem
    site = site_of(system.fit(ledger.log()), system, title, points)
    site = replace(site, edition=_version(stamp), serials=_serials(ledger))
    head = replace(ledger, results=ledger.results.clear(), rows=ledger.rows.clear(), lists={})
    return Edition(path, stamp, head, site, (site.snapshot.state,))


def edition_after(last: Edition) -> Edition | None:
    """The next one, if the league is large and only some results have changed. Otherwise None."""
    if last.is_small or (news := _news_since(last)) is None:
        return None
    stamp, ledger, kept, latest = news
    tail = with_bots_anonymous(latest.log(), last.site.model.offset_columns)
    log = join_logs([last.site.log.between(0, kept), tail])
    _check_size(len(log.player))
    if stamp.players != last.stamp.players and not _has_todays_names(log, ledger):
        return None
    checkpoints = [state for state in last.checkpoints if state.matches <= kept]
    checkpoints = checkpoints or [_rated_up_to(last.site, kept)]
    site = replace(
        site_after(last.site, log, checkpoints[-1]),
        edition=_version(stamp, last.site.studied.version),
        serials=np.concatenate([last.serials[:kept], _serials(latest)]),
        earlier_study=last.site.studied,
    )
    if site.snapshot.state is not checkpoints[-1]:
        checkpoints.append(site.snapshot.state)
    recent = tuple(checkpoints[-_CHECKPOINTS:])
    return replace(last, stamp=stamp, ledger=ledger, site=site, checkpoints=recent)


class _News(NamedTuple):
    stamp: Stamp
    ledger: Ledger  # with no results
    kept: int  # how many of the last edition's first matches stand
    latest: Ledger  # with the results after those


def _news_since(last: Edition) -> _News | None:
    """None if the first matches may now be rated or shown otherwise."""
    with transaction(last.path) as database:
        stamp, ledger = Stamp.of(database), Ledger.head(database)
        if ledger.columns != last.ledger.columns:
            return None
        first = index.first_changed(database, last.stamp)
        kept = _matches_before(last, first)
        if not _can_go_on(last, kept, first):
            return None
        if stamp.players == last.stamp.players:
            ledger = replace(ledger, players=last.ledger.players)
        else:
            ledger = Ledger.read(database, [])
        position = int(last.site.log.microseconds[kept - 1]), int(last.serials[kept - 1])
        following = index.following(database, position, END, MOST_ROWS)
        latest = ledger.holding(database, [match.entry for match in following])
    return _News(stamp, ledger, kept, latest)


def _matches_before(edition: Edition, position: Position) -> int:
    time, serial = position
    times = edition.site.log.microseconds
    start, stop = np.searchsorted(times, time), np.searchsorted(times, time, "right")
    return int(start + np.searchsorted(edition.serials[start:stop], serial))


def _can_go_on(last: Edition, kept: int, first: Position) -> bool:
    """Whether the first change comes after all soft resets and earlier settings."""
    if not kept or first <= max((end for _, end in last.ledger.periods), default=START):
        return False
    log = last.site.log
    # With all its matches, the last edition's state has had the resets that came after them too.
    reached = first[0] / DAY if kept == len(log) else log.day[kept - 1]
    return all(reset.day <= reached for reset in log.resets)


def _rated_up_to(site: SiteContext, matches: int) -> State:
    return site.snapshot.engine.advance(site.snapshot.start, site.log.between(0, matches))


def _has_todays_names(log: MatchLog, ledger: Ledger) -> bool:
    """Not if a sheet has brought a name or a country for somebody who has no new match."""
    known = log.players.join(ledger.display(), on="player", suffix=" today")
    return all(
        known[name].equals(known[f"{name} today"])
        if name in log.players
        else not known[name].count()
        for name in DISPLAY
    )


def _serials(ledger: Ledger) -> Ints:
    """Those of the matches that count, in the order of a log."""
    return ledger.counted.sort("time", "serial")["serial"].to_numpy()


def _version(stamp: Stamp, study: str = "") -> str:
    made_from = stamp, study, code_version()
    return hashlib.sha256(repr(made_from).encode()).hexdigest()[:12]


def _check_size(rows: int) -> None:
    if rows > MOST_ROWS:
        raise PlacingsError(
            f"This league has {rows:,} rows of results, and a live site holds up to {MOST_ROWS:,}. "
            "The JSON routes have no such limit."
        )

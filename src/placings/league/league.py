"""A league, and all that its keeper can do to it."""

import secrets
from collections.abc import Mapping, Sequence
from typing import Any

import polars as pl

from placings.addresses import Address, address_of
from placings.errors import PlacingsError, note
from placings.league import index
from placings.league.changes.corrections import merging, record, voiding
from placings.league.changes.seasons import check_online, starting, taking_back, tiering
from placings.league.changes.starting import read_for, read_for_new_league, store_initial
from placings.league.changes.zones import change_zone
from placings.league.checks import check_fit, check_matches
from placings.league.database import store_at, transaction
from placings.league.editing import editing
from placings.league.export import tidy_table
from placings.league.ledger import Ledger, announce_upgrade, read_head, record_changes
from placings.league.settings import choices, fixed, plain, system_of
from placings.league.sheets.adding import add_source
from placings.league.sheets.addition import RECENT
from placings.league.sheets.wishes import Wishes
from placings.league.states import keep_up
from placings.log import MatchLog
from placings.log.moments import Moment
from placings.log.names import player_id
from placings.ratings.ratings import Ratings
from placings.ratings.system import System
from placings.readers.options import Options
from placings.systems.registry import ONLINE_DEFAULT, parse_system


class League:
    """A store of results, with the system that rates them and a record of corrections.

    Each method opens the league afresh, and changes it whole or not at all. Nothing needs closing.

    Args:
        path: A file that `League.init` made, or the `postgresql://` URL that it was given.
    """

    def __init__(self, path: Address) -> None:
        self.path = address_of(path)
        announce_upgrade(self.path)

    def __repr__(self) -> str:
        return f"League({str(self.path)!r})"

    @classmethod
    def init(
        cls,
        path: Address,
        system: str | System = ONLINE_DEFAULT,
        *,
        timezone: str | None = None,
        title: str | None = None,
        rules: Mapping[str, Any] | None = None,
        initial: Any = None,
    ) -> "League":
        """Start a league in a new file, or in a PostgreSQL database.

        Args:
            path: The file, or a `postgresql://` URL. A league is never overwritten.
            system: What rates the league. The settings that are given never change.
            timezone: As in `set`.
            title: As in `set`.
            rules: As in `set`.
            initial: Starting ratings, as in `set`. Under `royale`, newcomers start at their mean.
        """
        system, starting_ratings = parse_system(system), None
        if initial is not None:
            system, starting_ratings = read_for_new_league(system, initial)
        change = {"action": "init", "system": fixed(system), "set": choices(timezone, title, rules)}
        change["id"] = secrets.token_hex(8)  # by which a backup is known to be this league's
        with store_at(path).creating() as database:
            record_changes(database, [change])
            index.rebuild(database)
            notes = [] if starting_ratings is None else store_initial(database, starting_ratings)
        for line in notes:
            note(line)
        return cls(path)

    @property
    def system(self) -> System:
        """The system that rates the league, with the settings that hold today."""
        return system_of(read_head(self.path), self.path)

    def ratings(self) -> Ratings:
        """The ratings from a replay of every match that counts."""
        ledger = self._read()
        return system_of(ledger, self.path).fit(self._log(ledger))

    def export(self) -> pl.DataFrame:
        """The matches that count as a tidy log, with merged players under their one name."""
        ledger = self._read()
        return tidy_table(ledger.log()) if ledger.counted.height else ledger.table()

    def corrections(self) -> pl.DataFrame:
        """`time action subject detail` for each correction, season and change of settings."""
        return record(self._read().changes)

    def add(
        self,
        log: Any,
        *,
        replace: bool = False,
        date: Moment | None = None,
        event: str | None = None,
        allow: str | Sequence[str] = (),
    ) -> pl.DataFrame:
        """Add the matches of a log, or of what `placings.read` takes, and say who moved most.

        Returns `player before rating change deviation matches`, the largest change first. A
        newcomer has no `before`, and their change is from the rating that they started with.

        Args:
            log: The matches. A path or a frame is read in the league's time zone.
            replace: Correct the matches that the league has with other content, which are
                otherwise refused. A match that the log lacks stays, until it is voided.
            date: For matches that have none.
            event: Likewise.
            allow: The answer to a refusal: `"far-dates"` if such a date is right; `"repeats"` if
                games that look like the league's are rematches, or `"copies"` if they are not.
        """
        allowed = Options.of(allow=allow).allow
        wishes = Wishes(allow=allowed, replace=replace, date=date, event=event)
        return add_source(self.path, log, wishes)

    def void(self, *matches: str, reason: str | None = None, undo: bool = False) -> None:
        """Stop counting `matches`, or with `undo` count them again.

        Args:
            *matches: Each by its id or, where that repeats, as `export` shows it: `event/id`.
            reason: For the record.
            undo: Count them again.
        """
        with editing(self.path) as database:
            named = [entry for name in matches for entry in index.named(database, player_id(name))]
            recent = [match.entry for match in index.latest(database, RECENT)]
            ledger = Ledger.read(database, named + recent)
            changes = voiding(ledger, matches, reason, undo)
            after = ledger.after(changes)
            if undo and changes:
                check_matches(after)
                check_fit(system_of(after, self.path), after.log())
            record_changes(database, changes)
            index.update(database, after, [change["serial"] for change in changes])
        for change in changes:
            note(f"Match {change['key']!r} {'counts again' if undo else 'is void'}.")

    def merge(self, old: str, new: str, *, undo: bool = False) -> None:
        """Count the matches of `old`, past and future, as those of `new`; or take that back.

        Args:
            old: The id to drop, or the name shown for it.
            new: The one to keep. If nobody has played under it, this renames `old`.
            undo: Make `old` a player of their own again.
        """
        with editing(self.path) as database:
            ledger = Ledger.read(database)
            changes = merging(ledger, old, new, undo)
            after = ledger.after(changes)
            check_matches(after)
            record_changes(database, changes)
        if changes and undo:
            note(f"{old!r} is a player of their own again.")
        elif changes:
            note(f"{old!r} is now {after.name_of(changes[0]['old'])!r}.")

    def forget(self, player: str) -> None:
        """Erase a person for good. Their matches stay under a pseudonym, so no other rating moves.

        Args:
            player: Their id, a former one, or the name shown for them.
        """
        from placings.league.forgetting.forget import forget

        forget(self.path, player)

    def publish(self, *, date: Moment | None = None) -> pl.DataFrame:
        """Store the list as it stands, for good, and return it. No correction changes it.

        Args:
            date: The list's date. Matches after that day are left out. By default today.
        """
        from placings.league.changes.publishing import publish

        return publish(self.path, date)

    def published(self, date: Moment) -> pl.DataFrame:
        """A list as `publish` stored it.

        Args:
            date: The list's date.
        """
        from placings.league.changes.publishing import published

        return published(self.path, date)

    def season(
        self, name: str, *, date: Moment | None = None, pull: float = 0.3, undo: bool = False
    ) -> None:
        """Start a season with a soft reset. Every match, history and count stays.

        Args:
            name: The season's, for the record and for `undo`.
            date: When it starts, which cannot be in the future. Matches from then on are rated from
                the pulled ratings, and a late result from before it is still rated before them.
            pull: The share of the way to the mean that each rating goes, from 0 to 1.
            undo: Take back the reset of that name.
        """
        name = plain(name) or ""
        with editing(self.path) as database:
            ledger = Ledger.read(database, [match.entry for match in index.latest(database, 1)])
            if undo:
                changes = taking_back(ledger, name)
            else:
                check_online(system_of(ledger, self.path), "soft resets")
                changes = starting(ledger, name, date, pull)
            record_changes(database, changes)
        if undo:
            note(f"The soft reset for {name!r} is taken back.")
        elif changes:
            note(f"For {name!r}, ratings go {pull:.0%} of the way to the mean on {date}.")
        else:
            note(f"The soft reset for {name!r} was made already.")

    def tiers(self, tiers: Mapping[str, float | None] | None, *, placement: int = 5) -> None:
        """Give players a shown rating and a tier, in the list, on the site and in the service.

        Args:
            tiers: From the lowest up, each name with the shown rating at which it begins, as in
                `{"Bronze": None, "Silver": 1400, "Gold": 1600}`. None takes the tiers away.
            placement: The matches that a player needs to get a tier.
        """
        with editing(self.path) as database:
            ledger = Ledger.head(database)
            if tiers is not None:
                check_online(system_of(ledger, self.path), "shown ratings")
            record_changes(database, tiering(ledger, tiers, placement))

    def set(
        self,
        *,
        timezone: str | None = None,
        title: str | None = None,
        rules: Mapping[str, Any] | None = None,
        initial: Any = None,
    ) -> None:
        """Change what the league remembers. What is left out stays as it is.

        Args:
            timezone: Such as `"America/Chicago"`. It decides the day of each match, and is the zone
                of times that name none.
            title: The name of its site.
            rules: Any of `min_matches`, `inactive_days` and `max_deviation`, which say who is
                ranked, and the site's `points`. None forgets one.
            initial: Starting ratings for players who have yet to play, as in `System.fit`.
        """
        given = choices(timezone, title, rules)
        starting_ratings = None if initial is None else read_for(self.system, initial)
        with editing(self.path) as database:
            ledger = Ledger.head(database)
            new = {name: value for name, value in given.items() if value != ledger.chosen.get(name)}
            notes = change_zone(database, new.pop("timezone")) if "timezone" in new else []
            record_changes(database, [{"action": "set", "set": new}] if new else [])
            if starting_ratings is not None:
                notes += store_initial(database, starting_ratings)
        for line in notes:
            note(line)

    def tune(self, system: str | System | None = None, *, threads: int | None = None) -> System:
        """Choose the settings that were not given, on all matches, and rate the past anew.

        That moves everybody, and a note says who most. `royale` and `hindsight` have no need of it,
        as they choose their settings again whenever the league has doubled.

        Args:
            system: Change to this one, or to these given settings.
            threads: How many to use. By default, all cores.
        """
        from placings.league.changes.tuning_by_hand import tune_anew

        return tune_anew(self.path, system, threads)

    def backup(self, path: Address) -> None:
        """Write a checked copy of the league. That is safe at any moment, also while it is served.

        Args:
            path: The copy. An earlier backup of that name is replaced, whole or not at all. It is
                as private as the league's file, but on Windows has the permissions of its folder.
        """
        from placings.league.copies import backup

        backup(self.path, path)

    @classmethod
    def restore(cls, copy: Address, path: Address) -> "League":
        """Put a backup in the place of a league that is not in use, and open it.

        All that changed since the backup is gone, and no copy of it is kept. People who were
        forgotten since then are back, and so is the members' invitation link of that day.

        Args:
            copy: What `backup` wrote. It is checked first, and stays as it is.
            path: The league, which may be damaged or gone.
        """
        from placings.league.copies import restore

        restore(copy, path)
        return cls(path)

    def rebuild(self) -> None:
        """Check the whole league, and make its index and saved states anew from the results."""
        with transaction(self.path, write=True) as database:
            index.rebuild(database)
            keep_up(database)

    def _read(self) -> Ledger:
        with transaction(self.path) as database:
            return Ledger.read(database)

    def _log(self, ledger: Ledger) -> MatchLog:
        if ledger.counted.is_empty() and not ledger.initial:
            raise PlacingsError(f"{self.path}: this league has no matches. Add some first.")
        return ledger.log()

"""What a league's changes decide, which is known without reading any result."""

from dataclasses import dataclass
from datetime import date, datetime
from functools import cached_property
from typing import Any

import polars as pl

from placings.engine import Engine, engine_of
from placings.engine.rater.timeline import Position
from placings.engine.stored import restore
from placings.errors import PlacingsError
from placings.log.league.rules import Reset, Tiers
from placings.log.moments import microseconds, to_datetime

Change = dict[str, Any]
RULES = ("min_matches", "inactive_days", "max_deviation", "points")  # of its list, and of its site


@dataclass(frozen=True, eq=False)
class Decisions:
    changes: list[Change]  # all of them, in order

    @property
    def settled(self) -> Change:
        """The change that set the system and its settings last."""
        return next(change for change in reversed(self.changes) if "system" in change)

    @cached_property
    def periods(self) -> list[tuple[Change, Position]]:
        """The systems before today's, each with the last position that it still rates."""
        systems: list[Change] = []
        ends: list[Position] = []
        for change in self.changes:
            if "period_ends" in change:  # which a new time zone has moved
                ends = [(time, serial) for time, serial in change["period_ends"]]
            elif "after" in change:
                systems.append(change["system"])
                time, serial = change["after"]
                ends = [min(end, (time, serial)) for end in (*ends, (time, serial))]
            elif "system" in change:  # which rates all matches anew
                systems, ends = [change["system"]], []
        return list(zip(systems[:-1], ends, strict=True))

    @cached_property
    def engine(self) -> Engine | None:
        """What runs that system; None if it is somebody's own, and has not been imported."""
        try:
            return engine_of(restore(self.settled["system"]))
        except PlacingsError:
            return None

    @property
    def initial_changes(self) -> list[Change]:
        return [change for change in self.changes if change["action"] == "initial"]

    @property
    def advantage(self) -> str:
        """What the side with the advantage is called, if the sheets agree on another word."""
        words: set[str] = set()
        of_last_sheet: set[str] = set()
        for change in self.changes:
            if change["action"] == "add":
                of_last_sheet = {change["advantage"]} if "advantage" in change else set()
                words |= of_last_sheet
            elif change["action"] == "replace" and of_last_sheet:  # it corrects the earlier ones
                words = set(of_last_sheet)
        return str(words.pop()) if len(words) == 1 else "home"

    @cached_property
    def resets(self) -> tuple[Reset, ...]:
        """The seasons' soft resets that stand, in the order of time."""
        last = {change["season"]: change for change in self.changes if "season" in change}
        resets = (
            Reset(name, datetime.fromisoformat(change["start"]), change["pull"])
            for name, change in last.items()
            if change["action"] == "season"
        )
        return tuple(sorted(resets, key=lambda reset: reset.time))

    @cached_property
    def tiers(self) -> Tiers | None:
        given = [change["tiers"] for change in self.changes if "tiers" in change]
        if not given or (last := given[-1]) is None:
            return None
        return Tiers(tuple(last["names"]), tuple(last["thresholds"]), last["placement"])

    @cached_property
    def chosen(self) -> dict[str, Any]:
        """The time zone, the title and the rules, as far as the keeper has set them."""
        latest: dict[str, Any] = {}
        for change in self.changes:
            latest |= change.get("set", {})
        return {name: value for name, value in latest.items() if value is not None}

    @property
    def invitation(self) -> str | None:
        """The random text from which the link for the site's members is made, if there is one."""
        invites = (change for change in reversed(self.changes) if change["action"] == "invite")
        return next((str(change["random"]) for change in invites), None)

    @property
    def rules(self) -> dict[str, Any]:
        """Those of `RULES` that the keeper has set."""
        return {name: self.chosen[name] for name in RULES if name in self.chosen}

    @property
    def timezone(self) -> str:
        return str(self.chosen.get("timezone", "UTC"))

    @cached_property
    def former_zones(self) -> set[str]:
        """The other time zones in which the league has read sheets."""
        zone, zones = "UTC", set()
        for change in self.changes:
            zone = change.get("set", {}).get("timezone") or zone
            if change["action"] == "add":
                zones.add(zone)
        return zones - {self.timezone}

    def midnight(self, day: date) -> int:
        """The time that a bare date stands for, in microseconds since 1970."""
        return microseconds(to_datetime(day, timezone=self.timezone))

    @property
    def published_numbers(self) -> dict[date, int]:
        """By the date of each official list, its number in the table `lists`."""
        changes = (change for change in self.changes if change["action"] == "publish")
        return {date.fromisoformat(change["date"]): change["list"] for change in changes}

    @property
    def published_under(self) -> dict[str, str]:
        """By the ISO date of each official list, the key of the system that rated it."""
        keys, key = {}, ""
        for change in self.changes:
            key = change["system"]["name"] if "system" in change else key
            if change["action"] == "publish":
                keys[change["date"]] = key
        return keys

    @cached_property
    def void(self) -> set[int]:
        """The serial numbers of the matches that do not count."""
        last = {change["serial"]: change["action"] for change in self.changes if "serial" in change}
        return {serial for serial, action in last.items() if action == "void"}

    @cached_property
    def replaced(self) -> set[int]:
        """The serial numbers of the matches that have been corrected."""
        return {change["serial"] for change in self.changes if change["action"] == "replace"}

    @cached_property
    def merges(self) -> dict[str, str]:
        """Each name that has been given up, and the one that it was merged into."""
        merges = {}
        for change in self.changes:
            if change["action"] == "merge":
                merges[change["old"]] = change["new"]
            elif change["action"] == "undo merge":
                del merges[change["old"]]
        return merges

    @cached_property
    def former_names(self) -> dict[str, str]:
        """Each name that has been given up, and what its player is called now."""
        return {old: self.name_of(old) for old in self.merges}

    def name_of(self, player: str) -> str:
        """What `player` is called now."""
        while player in self.merges:
            player = self.merges[player]
        return player

    def renamed(self, table: pl.DataFrame) -> pl.DataFrame:
        """`table` with each `player` as they are called now."""
        names = self.former_names
        return table.with_columns(pl.col("player").replace(names)) if names else table

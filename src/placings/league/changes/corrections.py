"""The changes that void a match or merge two names, and the record of all corrections."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

import polars as pl

from placings.errors import PlacingsError, count, did_you_mean, note, some
from placings.league.decisions import Change
from placings.league.ledger import Ledger
from placings.log.identity import section
from placings.log.names import player_id

_RECORD: dict[str, Any] = {"time": pl.Datetime("us", "UTC")}
_RECORD |= dict.fromkeys(("action", "subject", "detail"), pl.String)


def voiding(ledger: Ledger, matches: Sequence[str], reason: str | None, undo: bool) -> list[Change]:
    """The changes that make `matches` void, or with `undo` count again."""
    changes = []
    reason = reason and reason.encode(errors="replace").decode()  # a terminal may send any bytes
    for serial, key in dict(_named_match(ledger, name, undo) for name in matches).items():
        is_void = serial in ledger.void
        if is_void == undo:
            action = "undo void" if undo else "void"
            changes.append({"action": action, "serial": serial, "key": key, "detail": reason})
        else:
            note(f"Match {key!r} is {'not void' if undo else 'void already'}, so nothing changes.")
    return changes


def _named_match(ledger: Ledger, name: str, undo: bool) -> tuple[int, str]:
    """The serial number and key of the match with this key, or else with this id."""
    name, matches = player_id(name), ledger.latest
    found = matches.filter(key=name)
    if found.is_empty():
        short = pl.col("key").str.strip_prefix(section(matches))  # without season and division
        found = matches.filter((pl.col("match") == name) | (short == name))
        would_change = found.filter(pl.col("serial").is_in(list(ledger.void)) == undo)
        found = would_change if would_change.height else found
    if found.is_empty():
        near = did_you_mean(name, matches["key" if "/" in name else "match"].unique().sort())
        raise PlacingsError(
            f"There is no match {name!r} in the league.{near} `placings league export` lists them."
        )
    if found.height > 1:
        keys = ", ".join(map(repr, found["key"].tail(5)))
        raise PlacingsError(
            f"{found.height:,} matches have the id {name!r}. Put the season, the division, and "
            f"the event or else the day, before it. The last added are {keys}."
        )
    return found["serial"].item(), found["key"].item()


def merging(ledger: Ledger, old: str, new: str, undo: bool) -> list[Change]:
    """The change that makes `old` a former name of `new`, or with `undo` a player again."""
    known = _names(ledger)
    old, new = _named_player(ledger, old, known), _named_player(ledger, new, known)
    if old not in known or not new:
        name = new if old in known else old
        raise PlacingsError(
            f"There is no player {name!r} in the league.{did_you_mean(name, known)} "
            "Give a player's id or name, then the one that they are to have."
        )
    if old == new:
        raise PlacingsError(f"Both names are {old!r}. Give the one to drop, then the one to keep.")
    if undo:
        if old not in ledger.merges or ledger.name_of(old) != ledger.name_of(new):
            raise PlacingsError(
                f"{old!r} has not been merged into {new!r}. "
                "`placings league corrections` lists the merges."
            )
        return [{"action": "undo merge", "old": old, "new": ledger.merges[old]}]
    if ledger.name_of(old) == ledger.name_of(new):
        note(
            f"{old!r} and {new!r} are one player already, called {ledger.name_of(new)!r}. "
            "`league merge --undo` brings back a former name."
        )
        return []
    if old in ledger.merges:
        raise PlacingsError(
            f"{old!r} has been merged into {ledger.merges[old]!r}. "
            f"Merge {ledger.name_of(old)!r} instead, or take that back with --undo."
        )
    if new not in known:
        others = [name for name in known if name != old]
        note(
            f"Nobody has played as {new!r}, so this is a rename; --undo takes it back."
            + did_you_mean(new, others)
        )
    return [{"action": "merge", "old": old, "new": new}]


def _named_player(ledger: Ledger, name: str, known: Sequence[str]) -> str:
    """The id that `name` is, or is shown for."""
    name = player_id(name)
    found = [] if name in known else ledger.display().filter(name=name)["player"].to_list()
    if len(found) > 1:
        raise PlacingsError(
            f"{len(found):,} players are called {name!r}. Give an id: "
            f"{some([repr(player) for player in found], 4)}."
        )
    return str(found[0]) if found else name


def _names(ledger: Ledger) -> list[str]:
    """Every name that has joined, played or has a starting rating, or that a player was given."""
    played = pl.concat([ledger.rows["player"], ledger.players["player"]]).drop_nulls().unique()
    carried_over = (player for each in ledger.initial for player in each.table["player"])
    return sorted({*played, *carried_over, *ledger.merges, *ledger.merges.values()})


def record(changes: Sequence[Change]) -> pl.DataFrame:
    """`time action subject detail` for each correction, oldest first."""
    lines, system = [], changes[0]["system"]
    for change in changes:
        if change["action"] not in ("init", "add") and "pending" not in change:
            time = datetime.fromisoformat(change["time"])
            lines.append((time, change["action"], *_described(change, system)))
        system = change.get("system", system)
    return pl.DataFrame(lines, _RECORD, orient="row")


def _described(change: Change, system: dict[str, Any]) -> tuple[str, str | None]:
    """The subject and the detail of a change that was made under `system`."""
    match change["action"]:
        case "merge":
            return change["old"], f"into {change['new']}"
        case "undo merge":
            return change["old"], f"from {change['new']}"
        case "season":
            return change["season"], f"from {change['start']}, pull {change['pull']:g}"
        case "undo season":
            return change["season"], None
        case "tiers":
            return _described_tiers(change["tiers"])
        case "set":
            values = ("none" if value is None else str(value) for value in change["set"].values())
            return ", ".join(change["set"]), ", ".join(values)
        case "invite":
            return "a new link for members", None
        case "publish":
            return change["date"], change.get("detail")
        case "initial":
            whose = "for later arrivals" if change["later"] else None
            return count(change["players"], "player"), whose
        case "retune":
            matches = count(change["matches"], "match")
            whose = "later ones" if "after" in change else "all"
            new = _new_settings(system, change["system"])
            return change["system"]["name"], f"on {matches}, for {whose}: {new}"
        case "tune":
            return change["system"]["name"], _new_settings(system, change["system"])
    return change["key"], change["detail"]  # a match was replaced or voided, or counts again


def _described_tiers(tiers: dict[str, Any] | None) -> tuple[str, str | None]:
    if tiers is None:
        return "none", None
    lowest, *others = tiers["names"]
    bounded = (f"{name}={at:g}" for name, at in zip(others, tiers["thresholds"], strict=True))
    return " ".join([lowest, *bounded]), f"after {count(tiers['placement'], 'placement match')}"


def _new_settings(old: dict[str, Any], new: dict[str, Any]) -> str:
    if old["name"] != new["name"]:
        return f"in place of {old['name']}"
    moved = [
        f"{name} {old['settings'].get(name)} → {value}"
        for name, value in new["settings"].items()
        if value != old["settings"].get(name)
    ]
    return some(moved, 4) or "no setting changed"

"""The changes that void a match or merge two names, and the record of all corrections."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

import polars as pl

from placings.errors import PlacingsError, count, did_you_mean, note
from placings.league.ledger import Change, Ledger
from placings.log.identity import section
from placings.log.names import player_id
from placings.readers.diagnostics import some
from placings.readers.values.text import trimmed

_RECORD: dict[str, Any] = {"time": pl.Datetime("us", "UTC")}
_RECORD |= dict.fromkeys(("action", "subject", "detail"), pl.String)


def voiding(ledger: Ledger, matches: Sequence[str], reason: str | None, undo: bool) -> list[Change]:
    """The changes that make `matches` void, or with `undo` count again."""
    changes = []
    reason = reason and reason.encode(errors="replace").decode()  # a terminal may send any bytes
    for serial, key in dict(_named_match(ledger, name, undo) for name in matches).items():
        if (serial in ledger.void) == undo:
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
        open_to_it = found.filter(pl.col("serial").is_in(list(ledger.void)) == undo)
        found = open_to_it if open_to_it.height else found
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
    """The id that `name` is, or is shown for. A new one is spelled as a sheet would give it."""
    name = player_id(name)
    if name not in known:
        name = trimmed(pl.Series([name])).item() or ""
    found = [] if name in known else ledger.display().filter(name=name)["player"].to_list()
    if len(found) > 1:
        raise PlacingsError(
            f"{len(found):,} players are called {name!r}. Give an id: "
            f"{some([repr(player) for player in found], 4)}."
        )
    return str(found[0]) if found else name


def _names(ledger: Ledger) -> list[str]:
    """Every name that has played, or that a player was given."""
    played = ledger.rows["player"].drop_nulls().unique()
    return sorted({*played, *ledger.merges, *ledger.merges.values()})


def record(changes: Sequence[Change]) -> pl.DataFrame:
    """`time action subject detail` for each correction, oldest first."""
    lines, system = [], changes[0]["system"]
    for change in changes:
        if "key" in change:
            subject, detail = change["key"], change["detail"]
        elif "old" in change:
            subject = change["old"]
            detail = f"{'into' if change['action'] == 'merge' else 'from'} {change['new']}"
        elif "season" in change:
            subject = change["season"]
            detail = (
                f"from {change['start']}, pull {change['pull']:g}" if "pull" in change else None
            )
        elif "tiers" in change:
            subject, detail = "none", None
            if tiers := change["tiers"]:
                bounded = zip(tiers["names"][1:], tiers["thresholds"], strict=True)
                subject = " ".join([tiers["names"][0], *(f"{k}={v:g}" for k, v in bounded)])
                detail = f"after {count(tiers['placement'], 'placement match')}"
        elif change["action"] == "set":
            subject = ", ".join(change["set"])
            detail = ", ".join("none" if v is None else str(v) for v in change["set"].values())
        elif change["action"] == "tune":
            subject, detail = change["system"]["name"], _new_settings(system, change["system"])
            system = change["system"]
        else:
            continue
        lines.append((datetime.fromisoformat(change["time"]), change["action"], subject, detail))
    return pl.DataFrame(lines, _RECORD, orient="row")


def _new_settings(old: dict[str, Any], new: dict[str, Any]) -> str:
    if old["name"] != new["name"]:
        return f"in place of {old['name']}"
    moved = [
        f"{name} {old['settings'].get(name)} → {value}"
        for name, value in new["settings"].items()
        if value != old["settings"].get(name)
    ]
    return some(moved, 4) or "no setting changed"

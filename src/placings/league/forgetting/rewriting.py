"""Write a league's entries anew without a person, inside the caller's transaction."""

import json
import re
from collections import defaultdict
from typing import Any

import polars as pl

from placings.engine import Model, model_of
from placings.errors import count, quoted, some
from placings.league.database import Database
from placings.league.database.tables import Entry, compact_json
from placings.league.decisions import Change
from placings.league.entries import ENTERED
from placings.league.forgetting.erasure import cells, erasures_of, rekeyed
from placings.league.forgetting.mentions import is_telling
from placings.league.forgetting.person import MERGES, Person
from placings.league.forgetting.stored import numbered, overwrite
from placings.league.forgetting.survey import Survey, was_entered_by
from placings.league.ledger import DISPLAY, Ledger, record_changes
from placings.league.lists import decode_list, encode_list
from placings.ratings.system import System

UNFINISHED = "unfinished"  # a key of the change `forget`, until the file has been scrubbed
_LISTED = 4  # texts or players that a note spells out


class _Trail:
    """What became of the versions of one match, for the changes that speak of it."""

    def __init__(self) -> None:
        self.is_theirs = False
        self.facts: list[tuple[Entry, Entry]] = []  # each version without its rows, then and now
        self.texts: dict[str, str] = {}  # what each value became, as a replacement's detail has it


def erase(database: Database, ledger: Ledger, system: System, person: Person) -> list[str]:
    """Returns the notes."""
    model = model_of(system)
    survey = Survey(database, person, model)
    erasure, digests = survey.erasure(erasures_of(ledger))

    trails: dict[int, _Trail] = defaultdict(_Trail)
    for number, content in numbered(database, "results", survey.numbers):
        old = json.loads(content)
        new = erasure.applied(old, person.ids, digests.get)
        if was_entered_by(old, person):
            new[ENTERED] = old[ENTERED] | {"by": person.pseudonym}
        if new != old:
            overwrite(database, "results", number, compact_json(new))
            query = "UPDATE matches SET id = ? WHERE serial = ? AND entry = ?"
            database.run(query, new["match"], new["serial"], number)
            _follow(trails[old["serial"]], old, new)
    details = _rated_details(ledger, model, person)
    _rewrite_players(database, person, details)
    _rewrite_lists(database, ledger, survey)
    for number, content in numbered(database, "changes"):
        old = json.loads(content)
        if (new := _rewritten_change(old, survey, trails)) != old:
            overwrite(database, "changes", number, json.dumps(new))
    database.make_tables(["states", "history"], anew=True)

    matches = count(sum(trail.is_theirs for trail in trails.values()), "match")
    change = {"action": "forget", "detail": f"a player of {matches}", UNFINISHED: True}
    record_changes(database, [change | erasure.as_stored()])
    return _notes(survey, matches, details)


def _follow(trail: _Trail, old: Entry, new: Entry) -> None:
    trail.is_theirs |= old["rows"]["player"] != new["rows"]["player"]
    trail.facts.append((old | {"rows": None}, new | {"rows": None}))
    for column, row, value in cells(old):
        now = new[column] if row is None else new["rows"][column][row]
        if now != value:
            shown = value if isinstance(value, str) else repr(float(value)).removesuffix(".0")
            trail.texts[shown] = now or "none"


def _rated_details(ledger: Ledger, model: Model, person: Person) -> dict[str, str]:
    """What the pseudonym must have as its country or name, where the system rates by that.

    Any value of its own will do, unless others are rated with them as a group.
    """
    display, details = ledger.display(), {}
    contexts = [column.name for column in model.offset_columns if column.kind == "context"]
    for column in DISPLAY:
        value = display.filter(player=person.id)[column].first()
        if column in model.extra_columns and value is not None:
            is_shared = (display[column] == value).sum() > 1 and column not in contexts
            details[column] = str(value) if is_shared else person.pseudonym
    return details


def _rewrite_players(database: Database, person: Person, details: dict[str, str]) -> None:
    blank = {"player": person.pseudonym} | dict.fromkeys(DISPLAY) | details
    for number, content in numbered(database, "players"):
        entry = json.loads(content)
        if entry["player"] in person.ids:
            overwrite(database, "players", number, compact_json(entry | blank))


def _rewrite_lists(database: Database, ledger: Ledger, survey: Survey) -> None:
    person = survey.person
    is_theirs = pl.col("player").is_in(person.ids)
    # While two players were merged, the one may have been shown with the other's name.
    lent = pl.col("name").is_in(person.names - person.others)
    starting = {change["list"] for change in ledger.initial_changes}
    for number, content in numbered(database, "lists"):
        new = old = decode_list(content)
        if number in starting and old.filter(is_theirs).height > 1:
            # The rating under their own id stood, and among rows with one id the first does.
            is_former = is_theirs & (pl.col("player") != person.id)
            new = new.sort(is_former, maintain_order=True)
        new = new.with_columns(
            pl.when(is_theirs).then(pl.lit(person.pseudonym)).otherwise("player").alias("player"),
            *([pl.when(~is_theirs & ~lent).then("name")] if "name" in old else []),
            *([pl.when(~is_theirs).then("country")] if "country" in old else []),
        )
        for column in old.select(pl.col(pl.String).exclude("player", *DISPLAY)):
            texts = {
                text: now for (of, text), now in survey.everywhere.items() if of == column.name
            }
            new = new.with_columns(column.replace(texts))
        if not new.equals(old):
            overwrite(database, "lists", number, encode_list(new))


def _rewritten_change(change: Change, survey: Survey, trails: dict[int, _Trail]) -> Change:
    person = survey.person

    def erased(text: str, in_their_match: bool = False) -> str:
        return survey.mentions.erased(text, person.pseudonym, in_their_match=in_their_match)

    if change["action"] in MERGES and not person.ids.isdisjoint((change["old"], change["new"])):
        # All their ids are one now, and a merge with anybody else has been taken back.
        action = f"erased {change['action']}"
        return {"time": change["time"], "action": action, "key": person.pseudonym, "detail": None}
    if change["action"] == "forget":
        return change | {"erasure": _rewritten_erasure(change["erasure"], survey)}

    new, trail = dict(change), trails.get(change.get("serial", 0), _Trail())
    for then, now in trail.facts:
        new["key"] = rekeyed(new["key"], then, now)
    if change["action"] == "replace":
        new["detail"] = _rewritten_difference(change["detail"], person, trail)
    if new.get("detail"):
        new["detail"] = erased(new["detail"], trail.is_theirs)
    if "season" in change:
        new["season"] = erased(change["season"])
    if change.get("set", {}).get("title"):
        new["set"] = change["set"] | {"title": erased(change["set"]["title"])}
    if change.get("tiers"):
        new["tiers"] = change["tiers"] | {"names": list(map(erased, change["tiers"]["names"]))}
    return new


def _rewritten_difference(detail: str, person: Person, trail: _Trail) -> str:
    """Of words such as `rank of 7 1 → 2, 7 out, event A → B`, which `differences` writes.

    Where it stands there tells an id as short as `7` from a number.
    """
    end = r"(?:,|$| and \d)"
    for player in person.ids:
        if trail.is_theirs and not is_telling(player):
            name = re.escape(player)
            as_a_player = rf"(?<= of ){name}(?= |{end})|(?:^|(?<=, )){name}(?= (?:in|out){end})"
            detail = re.sub(as_a_player, person.pseudonym, detail)
    for old, new in trail.texts.items():
        if old not in person.ids or is_telling(old):
            as_a_value = rf"(?<= ){re.escape(old)}(?= →)|(?<=→ ){re.escape(old)}(?={end})"
            detail = new.join(re.split(as_a_value, detail))
    return detail


def _rewritten_erasure(stored: dict[str, Any], survey: Survey) -> dict[str, Any]:
    """An earlier erasure holds texts such as `(forgotten 1)-vs-bo`, which may name this person."""
    texts = survey.everywhere | survey.in_their_matches

    def erased(column: str, text: str | None) -> str | None:
        if text is None or (column, text) in texts:
            return text and texts[column, text]
        return survey.mentions.erased(text, survey.person.pseudonym, in_their_match=False)

    return stored | {
        table: {
            column: {digest: erased(column, text) for digest, text in of_column.items()}
            for column, of_column in stored[table].items()
        }
        for table in ("everywhere", "in_their_matches")
    }


def _notes(survey: Survey, matches: str, details: dict[str, str]) -> list[str]:
    person = survey.person
    notes = [
        f"{person.id!r} is forgotten. {person.pseudonym!r}, who is in no list, has their {matches}."
    ]
    texts = survey.everywhere | survey.in_their_matches
    if changed := sorted({new for (_, old), new in texts.items() if new not in (old, None)}):
        notes.append(f"Their name also went from {some(list(map(quoted, changed)), _LISTED)}.")
    if survey.doubtful:
        doubtful = some(list(map(quoted, dict.fromkeys(survey.doubtful))), _LISTED)
        notes.append(f"Left as it is, since it may mean somebody or something else: {doubtful}.")
    notes += [
        f"The {column} {value!r} stays with the pseudonym. The league rates by {column}, so the "
        "ratings of others would move without it."
        for column, value in details.items()
        if value != person.pseudonym
    ]
    if person.parted:
        notes.append(
            f"A merge with {some([repr(name) for name in person.parted], _LISTED)} was taken back, "
            "so that player stays. If it is the same person, forget that id too."
        )
    notes.append(
        "Backups, exports, ratings files and sites that were made earlier still have the name. "
        "Make them again, and delete the old ones."
    )
    return notes

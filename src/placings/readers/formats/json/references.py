"""Put names in the place of the ids by which results refer to a document's other lists."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import Any

from placings.errors import quoted, some
from placings.readers.formats.json.keys import (
    HOLDER,
    ID_WORDS,
    PLAYERS,
    TEAMS,
    Record,
    kind,
    names_players,
)
from placings.readers.formats.json.nested import move
from placings.readers.formats.json.winners import LOW_WINS
from placings.readers.schema.headers import is_usual, key, names_of, says, words
from placings.readers.sources import Source
from placings.readers.values.names import LISTED

Catalogue = dict[str, Record]  # by id

_PEOPLE = (*PLAYERS, *TEAMS, "users", "people", "entrants", "competitors")
_NAMES = (*names_of("name"), "player", "handle", "title", "nombre", "nome", "nom", "naam")
_IDS = ("id", "uuid", "uid", "key")
_OCCASIONS = ("match", "game", "race", "event", "tournament", "season", "division", "round")
_OF_AN_OCCASION = ("name", *names_of("time"), "cooperative", *LOW_WINS)  # what results take from it


def resolve(
    rows: list[Record], names: list[str], lists: dict[str, list[Record]], source: Source
) -> None:
    """Change `rows`, whose keys are `names`."""
    catalogues = {kind(name): _by_id(name, records) for name, records in lists.items()}
    ids = {name: _ids_in(row.get(name) for row in rows) for name in names}
    for name, listed in _lists_referred_to(rows, ids, catalogues).items():
        stem = "_".join(word for word in words(name) if word not in ID_WORDS)
        if stem in _OCCASIONS:
            _join(rows, name, stem, catalogues[listed])
            continue
        _put_names(rows, name, _labels(catalogues[listed]))
        if not is_usual(name) and stem and stem not in names:
            move(rows, names, name, stem)
        if unknown := sorted(ids[name] - catalogues[listed].keys()):
            source.diagnostics.note(
                f"{source.name}: {quoted(name)} has ids that are not among the {listed}, and these "
                f"stand for names: {some(unknown)}."
            )


def _lists_referred_to(
    rows: list[Record], ids: dict[str, set[str]], catalogues: dict[str, Catalogue]
) -> dict[str, str]:
    """Return the list that each key refers to, if any. All keys of players refer to the same."""
    referred_to = {}
    for name in ids:
        if not names_players(name) and (listed := _named_by(name, ids[name], catalogues)):
            referred_to[name] = listed
    of_players = [name for name in ids if names_players(name) and ids[name]]
    of_players = [name for name in of_players if not _numbers_a_side(name, of_players, rows)]
    others = {name: each for name, each in catalogues.items() if name not in referred_to.values()}
    if people := _of_players(of_players, ids, others or catalogues):
        referred_to |= {name: people for name in of_players if _fit(ids[name], catalogues[people])}
    return referred_to


def _nouns(name: str) -> list[str]:
    """Return a key's words in the singular: `player` and `id` for `playerIds`."""
    return [word.removesuffix("s") or word for word in words(name)]


def _by_id(name: str, records: list[Record]) -> Catalogue:
    """Return a list's records by each of their ids: `id`, or `playerId` among `players`."""
    catalogue: Catalogue = {}
    for record in records:
        for field, cell in record.items():
            said = [word for word in _nouns(field) if not kind(name).startswith(word)]
            if isinstance(cell, str) and (key(field) in _IDS or said == ["id"]):
                catalogue.setdefault(cell, record)
            elif field == "group_player_ids":  # which Challonge's group stages go by
                catalogue |= dict.fromkeys(_ids_in(cell or []), record)
    return catalogue


def _ids_in(cells: Iterable[Any]) -> set[str]:
    texts = {cell for cell in cells if isinstance(cell, str)}
    return {id_ for text in texts for id_ in text.split(LISTED) if id_}


def _fit(ids: set[str], catalogue: Catalogue) -> float:
    """Return the share of ids that a catalogue has, or 0 unless it has most."""
    share = len(ids & catalogue.keys()) / max(len(ids), 1)
    return share if share > 1 / 2 else 0


def _numbers_a_side(name: str, of_players: list[str], rows: list[Record]) -> bool:
    """Return whether `"winner": 1` means the first side or a yes, rather than player 1."""
    has_losers = any(says(other, "loser") for other in of_players)
    if not says(name, "winner") or says(name, *ID_WORDS) or has_losers:
        return False
    if not _ids_in(row.get(name) for row in rows) <= {"0", "1", "2"}:
        return False
    seats = [other for other in of_players if other != name]
    return any(row[name] not in map(row.get, seats) for row in rows if row.get(name))


def _named_by(name: str, ids: set[str], catalogues: dict[str, Catalogue]) -> str | None:
    """Return the list that a key refers to. A number could be anything, so its key must say."""
    stem = "".join(word for word in _nouns(name) if word not in ID_WORDS)
    may_count = name.endswith("s") and not says(name, *ID_WORDS)  # as `games` and `rounds` do
    are_distinctive = not any(re.fullmatch(r"[-\d.]+", id_) for id_ in ids) and not is_usual(name)
    for listed, catalogue in catalogues.items():
        is_named = listed.startswith(stem) and not may_count
        if stem and stem != "key" and (is_named or are_distinctive) and _fit(ids, catalogue):
            return listed
    return None


def _of_players(
    columns: list[str], ids: dict[str, set[str]], catalogues: dict[str, Catalogue]
) -> str | None:
    """Return the one list that the columns of players refer to, unless several are as likely."""
    said = {word for name in columns for word in _nouns(name)}
    if "home" in said and "player" not in said:
        said.add("team")
    likeness = {}
    for listed, catalogue in catalogues.items():
        fit = sum(_fit(ids[name], catalogue) for name in columns)
        if fit and (listed in _PEOPLE or fit == len(columns)):
            likeness[listed] = (listed in _PEOPLE, fit, listed.removesuffix("s") in said)
    best = [listed for listed in likeness if likeness[listed] == max(likeness.values())]
    return best[0] if len(best) == 1 else None


def _labels(catalogue: Catalogue) -> dict[str, str | None]:
    """Return each id's name, with the id after a name that two have. The anonymous have none."""
    if all(len(id_) > 1 and not re.search(r"\d", id_) for id_ in catalogue):
        return {}  # ids such as `ana` are names already, and unique
    own_ids = {id(record): id_ for id_, record in reversed(catalogue.items())}
    names = {id(record): _name(record) for record in catalogue.values()}
    uses = Counter(map(key, names.values()))
    labels: dict[str, str | None] = {}
    for id_, record in catalogue.items():
        name, own_id = names[id(record)], own_ids[id(record)]
        if any(cell is True and says(field, "anonymous") for field, cell in record.items()):
            labels[id_] = None
        else:
            labels[id_] = f"{name} ({own_id})" if name and uses[key(name)] > 1 else name or own_id
    return labels


def _name(record: Record) -> str:
    """Return a record's name, which may stand in two parts, or else an empty text."""
    texts = {key(field): cell.strip() for field, cell in record.items() if isinstance(cell, str)}
    names = [texts.get(field) for field in _NAMES]
    names.append(" ".join(cell for field, cell in texts.items() if field.endswith("name")).strip())
    return next(filter(None, names), "")


def _put_names(rows: list[Record], name: str, labels: dict[str, str | None]) -> None:
    for row in rows:
        if isinstance(row.get(name), str):
            names = [labels.get(id_, id_) or "" for id_ in row[name].split(LISTED)]
            row[name] = LISTED.join(names) or None


def _join(rows: list[Record], name: str, stem: str, catalogue: Catalogue) -> None:
    """Give each row the name, the date and the rules of its game, match or event: `game.name`."""
    facts = {
        id_: {f"{stem}.{field}": record[field] for field in record if key(field) in _OF_AN_OCCASION}
        for id_, record in catalogue.items()
    }
    for row in rows:
        row |= facts.get(str(row.get(name)), {}) | row
        if HOLDER in row and stem == "game" and "game.name" in row:
            del row[name]  # it is a game such as chess, and would be taken for the match

"""Read the XML database of the Renju International Federation. Black has the side advantage."""

import io
import re
from calendar import monthrange
from collections import Counter, defaultdict
from contextlib import suppress
from datetime import date

import polars as pl

from placings.errors import PlacingsError, count
from placings.readers import limits
from placings.readers.decoding import whole_text
from placings.readers.raw_table import ROW, RawTable, from_frame
from placings.readers.sources import Source

ENDINGS = ("xml", "rif")
Element = dict[str, str]  # its attributes
Elements = dict[str, list[Element]]  # by tag
_CATEGORIES = {"1": "renju", "2": "gomoku"}  # by the number that a rule has in the database
_ROLES = {
    "match": "id",
    "time": "date",
    "event": "event",
    "round": "round",
    "result": "bresult",
    "player#1": "black",
    "name#1": "black_name",
    "country#1": "black_country",
    "player#2": "white",
    "name#2": "white_name",
    "country#2": "white_country",
}
_COLUMNS = (*_ROLES.values(), "rule", "tournament")  # the last two are for --where


def recognises(source: Source) -> bool:
    return bool(re.match(r"<[?!]|<\w+[^<>]*>\s*<", source.start))


def read(source: Source) -> list[RawTable]:
    """Read the rated games of one category: renju, unless `--where category=gomoku` is given."""
    category = _category_asked(source)
    elements = _parse(source)
    database = _Database(elements)
    rows = []
    left_out = Counter[str]()
    for number, game in enumerate(elements["game"], 1):
        why = database.why_left_out(game, category)
        if why:
            left_out[why] += 1
        else:
            rows.append((number, *database.cells(game)))
    for why, games in left_out.items():
        source.diagnostics.note(f"{source.name}: left out {count(games, 'game')} {why}.")
    if not rows:
        raise PlacingsError(
            f"{source.name}: has no rated {category} games. "
            "Choose the game with --where category=renju or --where category=gomoku."
        )
    schema = {ROW: pl.UInt32, **dict.fromkeys(_COLUMNS, pl.String)}
    frame = pl.DataFrame(rows, schema, orient="row")
    roles = {role: (name,) for role, name in _ROLES.items()}
    source.diagnostics.offline_only = True
    return [from_frame(source.name, frame, unit="game", settled=("category",), roles=roles)]


def _category_asked(source: Source) -> str:
    """Return `renju` or `gomoku`, which the user may also name by its number."""
    asked = source.options.where.get("category", ("renju",))
    if len(asked) == 1:
        category = _CATEGORIES.get(asked[0], asked[0].lower())
        if category in _CATEGORIES.values():
            return category
    raise PlacingsError(
        f"{source.name}: renju and gomoku are different games, and are read one at a time. "
        "Give --where category=renju or --where category=gomoku."
    )


def _parse(source: Source) -> Elements:
    from defusedxml import DefusedXmlException
    from defusedxml.ElementTree import ParseError, iterparse

    declared = re.match(r"""<\?xml[^>]*encoding=["']([\w-]+)""", source.start)
    text = io.StringIO(whole_text(source, declared[1] if declared else None).lstrip())
    elements = defaultdict(list)
    depth = 0
    try:
        for event, node in iterparse(text, ("start", "end")):
            if event == "end":
                depth -= 1
                node.clear()  # so that the moves take no memory
                continue
            depth += 1
            if depth > limits.NESTING:
                raise limits.too_deep(source.name)
            attributes = {name.lower(): value.strip() for name, value in node.items()}
            if attributes:
                tag = node.tag.rpartition("}")[2]  # without its {namespace}
                elements[tag.lower()].append(attributes)
    except DefusedXmlException:
        raise PlacingsError(
            f"{source.name}: declares XML entities, which are never read. Remove its DOCTYPE."
        ) from None
    except ParseError as error:
        raise PlacingsError(
            f"{source.name}: is not valid XML ({error}). Correct it there, or download it again."
        ) from None
    if not elements["game"]:
        raise PlacingsError(
            f"{source.name}: is XML or HTML, but not a RIF database with <game> elements. "
            "Save the results as CSV or xlsx."
        )
    return elements


class _Database:
    """All that games refer to by id."""

    def __init__(self, elements: Elements) -> None:
        self.tournaments = _by_id(elements["tournament"])
        self.rules = _by_id(elements["rule"])
        self.people = _people(elements)
        self.dates = {id_: _date(tournament) for id_, tournament in self.tournaments.items()}
        self.events = _event_names(self.tournaments, self.dates)
        self.written_on = _day_written(elements)

    def why_left_out(self, game: Element, category: str) -> str | None:
        """Return why a game does not count, in words that go on from "left out 3 games"."""
        id_ = game.get("tournament", "")
        tournament = self.tournaments.get(id_)
        if tournament is None or self._rule_id(game) not in self.rules:
            return "whose tournament or rule is not in the file"
        played = _CATEGORIES.get(self.rules[self._rule_id(game)].get("category", ""))
        if played is None:
            return "that are neither renju nor gomoku"
        if played != category:
            return f"of {played}, which --where category={played} reads"
        if tournament.get("rated") != "1" or tournament.get("type", "0") not in ("", "0"):
            return "of unrated or special tournaments"
        if game.get("unrated", "0").lower() not in ("", "0", "false"):
            return "marked as unrated"
        if not game.get("bresult"):
            return "with no result"
        if game.get("black") == game.get("white"):
            return "of a player against themselves"
        day = self.dates[id_]
        if not day:
            return "of undated tournaments"
        return "of unfinished tournaments" if day > self.written_on else None

    def cells(self, game: Element) -> list[str | None]:
        """Return the cells of a game that counts, in the order of `_COLUMNS`."""
        id_ = game.get("tournament", "")
        cells = [game.get("id"), self.dates[id_], self.events[id_], game.get("round")]
        cells.append(game["bresult"])
        for side in ("black", "white"):
            player = game.get(side, "")
            name, country = self.people.get(player, (None, None))
            cells += [player, name, country]
        return [*cells, self._rule_id(game), id_]

    def _rule_id(self, game: Element) -> str:
        return self.tournaments[game.get("tournament", "")].get("rule") or game.get("rule", "")


def _by_id(elements: list[Element]) -> dict[str, Element]:
    return {element.get("id", ""): element for element in elements}


def _day_written(elements: Elements) -> str:
    """Return the date that the database gives itself, or else today's."""
    dates = [element["date"] for element in elements["database"] if "date" in element]
    if dates and re.match(r"[12]\d{3}-[01]\d-", dates[0]):
        return dates[0][: len("2025-01-31")]
    return date.today().isoformat()


def _people(elements: Elements) -> dict[str, tuple[str | None, str | None]]:
    """Return each player's name and country."""
    countries = _by_id(elements["country"])
    people: dict[str, tuple[str | None, str | None]] = {}
    for id_, player in _by_id(elements["player"]).items():
        name = f"{player.get('name', '')} {player.get('surname', '')}"
        country = countries.get(player.get("country", ""), {})
        people[id_] = (name, country.get("name") or country.get("abbr"))
    return people


def _date(tournament: Element) -> str | None:
    """Return the last day, on which ratings change; or else the first, or the last of its month."""
    days = [tournament.get("end", ""), tournament.get("start", "")]
    for day in days:
        with suppress(ValueError):
            return date.fromisoformat(day).isoformat()
    # A day or a month that is not known may be written 00.
    year_and_month = f"{tournament.get('year', '')}-{tournament.get('month', ''):0>2}"
    for written in (*days, year_and_month):
        month = written[: len("2025-01")].replace("-00", "-12")
        with suppress(ValueError):
            first = date.fromisoformat(f"{month}-01")
            _, length = monthrange(first.year, first.month)
            return first.replace(day=length).isoformat()
    return None


def _event_names(tournaments: dict[str, Element], dates: dict[str, str | None]) -> dict[str, str]:
    """Return each tournament's name, with its year and then its id where others have it too."""
    names = {id_: tournament.get("name") or id_ for id_, tournament in tournaments.items()}
    years = {id_: (day or "").partition("-")[0] for id_, day in dates.items()}
    names = _told_apart(names, years)
    return _told_apart(names, {id_: f"({id_})" for id_ in names})


def _told_apart(names: dict[str, str], marks: dict[str, str]) -> dict[str, str]:
    """Put its mark after each name that is used more than once."""
    uses = Counter(names.values())
    return {id_: f"{name} {marks[id_]}" if uses[name] > 1 else name for id_, name in names.items()}

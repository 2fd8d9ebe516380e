"""The XML database of the Renju International Federation. Black has the side advantage."""

import re
from collections import Counter, defaultdict
from datetime import date

import polars as pl
from defusedxml import DefusedXmlException
from defusedxml.ElementTree import ParseError, XMLParser

from placings.errors import PlacingsError, count
from placings.readers import limits
from placings.readers.decoding import opening, whole_text
from placings.readers.findings import Findings, quoted
from placings.readers.options import Options
from placings.readers.sheet import ROW, Sheet, from_frame
from placings.readers.sources import Stream

Element = dict[str, str]
_CATEGORIES = {"renju": "1", "gomoku": "2", "1": "1", "2": "2"}
_NOBODY = (None, None)
_COLUMNS = {
    "match": "id",
    "time": "date",
    "event": "tournament",
    "round": "round",
    "result": "bresult",
    **{
        f"{role}#{number}": side + suffix
        for number, side in enumerate(("black", "white"), 1)
        for role, suffix in (("player", ""), ("name", "_name"), ("country", "_country"))
    },
}


class _Elements:
    """A parser target that keeps only attributes, so that the moves take no memory."""

    def __init__(self, name: str) -> None:
        self.found: dict[str, list[Element]] = defaultdict(list)
        self._name, self._depth = name, 0

    def start(self, tag: str, attributes: Element) -> None:
        self._depth += 1
        if self._depth > limits.NESTING:
            raise limits.too_deep(self._name)
        if attributes:
            kind = tag.rpartition("}")[2].lower()
            self.found[kind].append({k.lower(): v.strip() for k, v in attributes.items()})

    def end(self, tag: str) -> None:
        self._depth -= 1

    def close(self) -> None:
        pass

    def by_id(self, kind: str) -> dict[str, Element]:
        return {element.get("id", ""): element for element in self.found[kind]}


def read_rif(stream: Stream, options: Options, findings: Findings) -> Sheet:
    """The rated games of one category: renju, unless `--where category=gomoku` is given."""
    asked = options.where.get("category", ("renju",))
    category = _CATEGORIES.get(asked[0].lower()) if len(asked) == 1 else None
    if category is None:
        raise PlacingsError(
            f"{stream.name}: renju and gomoku are different games, and are read one at a time. "
            "Give --where category=renju or --where category=gomoku."
        )
    elements = _parse(stream, options, findings)
    tournaments, rules = elements.by_id("tournament"), elements.by_id("rule")
    dates = {id_: _date(tournament) for id_, tournament in tournaments.items()}
    people = _people(elements)
    rows, skipped = [], Counter[str]()
    for number, game in enumerate(elements.found["game"], 1):
        tournament = tournaments.get(game.get("tournament", ""))
        rule = rules.get((tournament or {}).get("rule") or game.get("rule", ""))
        if tournament is None or rule is None:
            skipped["whose tournament or rule is not in the file"] += 1
        elif why := _why_not(game, tournament, rule, category):
            skipped[why] += 1
        else:
            black, white = game.get("black", ""), game.get("white", "")
            event = game.get("tournament", "")
            row = (number, game.get("id"), dates[event], event, game.get("round"), game["bresult"])
            sides = (black, *people.get(black, _NOBODY), white, *people.get(white, _NOBODY))
            rows.append((*row, *sides, rule.get("id")))
    for why, games in skipped.items():
        findings.note(f"{stream.name}: left out {count(games, 'game')} {why}.")
    if not rows:
        raise PlacingsError(
            f"{stream.name}: has no rated {'renju' if category == '1' else 'gomoku'} games. "
            "Choose the game with --where category=renju or --where category=gomoku."
        )
    schema = {ROW: pl.UInt32, **dict.fromkeys([*_COLUMNS.values(), "rule"], pl.String)}
    frame = pl.DataFrame(rows, schema, orient="row")
    roles = {role: (name,) for role, name in _COLUMNS.items()}
    return from_frame(stream.name, frame, unit="game", settled=("category",), layout=roles)


def _parse(stream: Stream, options: Options, findings: Findings) -> _Elements:
    declared = re.match(r"\s*<\?xml[^>]*encoding=[\"']([\w-]+)", opening(stream))
    encoding = options.encoding
    if not encoding and declared and not declared[1].lower().startswith("utf"):
        try:
            encoding = Options(encoding=declared[1]).encoding
        except PlacingsError:
            raise PlacingsError(
                f"{stream.name}: declares the unknown encoding {quoted(declared[1])}. "
                "Name the right one with --encoding."
            ) from None
    elements = _Elements(stream.name)
    try:
        parser = XMLParser(target=elements, encoding="utf-8")
        parser.feed(whole_text(stream, encoding, findings).lstrip())
        parser.close()
    except DefusedXmlException:
        raise PlacingsError(
            f"{stream.name}: declares XML entities, which are never read. Remove its DOCTYPE."
        ) from None
    except ParseError as error:
        raise PlacingsError(
            f"{stream.name}: is not valid XML ({error}). Correct it there, or download it again."
        ) from None
    if not elements.found["game"]:
        raise PlacingsError(
            f"{stream.name}: is XML or HTML, but not a RIF database with <game> elements. "
            "Save the results as CSV or xlsx."
        )
    return elements


def _why_not(game: Element, tournament: Element, rule: Element, category: str) -> str | None:
    if rule.get("category") != category:
        other = "gomoku" if category == "1" else "renju"
        if rule.get("category") == _CATEGORIES[other]:
            return f"of {other}, which --where category={other} reads"
        return "that are neither renju nor gomoku"
    if tournament.get("rated") != "1" or tournament.get("type", "0") not in ("", "0"):
        return "of unrated or special tournaments"
    if game.get("unrated", "0").lower() not in ("", "0", "false"):
        return "marked as unrated"
    if not game.get("bresult"):
        return "with no result"
    return "of a player against themselves" if game.get("black") == game.get("white") else None


def _people(elements: _Elements) -> dict[str, tuple[str | None, str | None]]:
    """Each player's name and country."""
    countries = {k: c.get("name") or c.get("abbr") for k, c in elements.by_id("country").items()}
    return {
        id_: (
            f"{player.get('name', '')} {player.get('surname', '')}",
            countries.get(player.get("country", "")),
        )
        for id_, player in elements.by_id("player").items()
    }


def _date(tournament: Element) -> str | None:
    """The last day, when ratings change; or else the first, or the start of the month."""
    year, month = tournament.get("year", ""), tournament.get("month", "").lstrip("0") or "1"
    days = [tournament.get("end", ""), tournament.get("start", ""), f"{year}-{month:0>2}-01"]
    for day in days + [re.sub(r"-00\b", "-01", day) for day in days]:
        try:
            return date.fromisoformat(day).isoformat()
        except ValueError:
            continue
    return None

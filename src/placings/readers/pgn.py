"""Chess games in Portable Game Notation. White has the side advantage."""

import re

import polars as pl

from placings.readers.decoding import whole_text
from placings.readers.findings import Findings
from placings.readers.options import Options
from placings.readers.sheet import ROW, Sheet, from_frame, unique_names
from placings.readers.sources import Stream

# Comments come first, so that a tag quoted in one is not taken for a tag.
_TOKEN = re.compile(
    r"\{(?:(?!\n\n\[Event )[^}])*+\}|;[^\n]*|^%[^\n]*"
    r'|\[\s*(\w+)\s+"([^\n]*?)(?<!(?<!\\)\\)"\s*\]|([^\s\[{;][^\[{;%]*)',
    re.MULTILINE,
)
_ENDING = re.compile(r"(1-0|0-1|1/2-1/2|\*)\s*\Z")
_ROLES = {"player#1": "White", "player#2": "Black", "result": "Result", "moves": "Moves"}
_OPTIONAL = {"time": "Date", "event": "Event", "round": "Round"}


def read_pgn(stream: Stream, options: Options, findings: Findings) -> Sheet:
    games = _games(whole_text(stream, options.encoding, findings))
    times = [_when(game) for game in games]
    if partial := sum(
        "?" in game.get("Date", "") for game, t in zip(games, times, strict=True) if t
    ):
        findings.note(
            f"{stream.name}: the date is partly unknown for {partial:,} of the games. Each takes "
            "its event's date, or else the first day of its month or year."
        )
    tags = list(dict.fromkeys([*_ROLES.values(), *(tag for game in games for tag in game)]))
    columns = {
        name: pl.Series([game.get(tag) for game in games], dtype=pl.String).replace("?", None)
        for tag, name in zip(tags, unique_names(stream.name, tags), strict=True)
    }
    columns |= {"Date": pl.Series(times, dtype=pl.String), "Moves": _main_line(columns["Moves"])}
    columns[ROW] = pl.int_range(1, len(games) + 1, eager=True)
    frame = pl.DataFrame(columns).with_columns(pl.col("^Round$").replace("-", None))
    roles = {role: (tag,) for role, tag in (_ROLES | _OPTIONAL).items() if tag in frame}
    return from_frame(stream.name, frame, unit="game", layout=roles)


def _games(text: str) -> list[dict[str, str]]:
    games: list[dict[str, str]] = []
    moves: list[list[str]] = []
    for tag, value, played in _TOKEN.findall(text):
        if tag:
            tag = tag.title() if tag.islower() or (tag.isupper() and len(tag) > 3) else tag
            if not games or tag in games[-1] or (moves[-1] and _ending(moves[-1][-1])):
                games.append({})
                moves.append([])
            games[-1][tag] = re.sub(r'\\(["\\])', r"\1", value) if "\\" in value else value
        elif played and games:
            moves[-1].append(played)
    for game, parts in zip(games, moves, strict=True):
        game["Moves"] = " ".join(parts)
        ending = _ending(game["Moves"])
        if ending and game.get("Result", "") in ("", "?", "*"):
            game["Result"] = ending[1]
        elif ending and ending[1] not in ("*", game["Result"]) and _ENDING.match(game["Result"]):
            game["Result"] += f" in the tag, but {ending[1]} after the moves"
    return games


def _ending(moves: str) -> re.Match[str] | None:
    return _ENDING.search(moves.rstrip()[-8:])


def _when(game: dict[str, str]) -> str | None:
    """The surest date that a game's tags give."""
    exact = [game.get(tag, "?") for tag in ("UTCDate", "Date", "EventDate")]
    if "?" not in exact[0] + game.get("UTCTime", "?"):
        return f"{exact[0]} {game['UTCTime']}"
    for date in exact[1], exact[0], exact[2]:
        if date.strip() and "?" not in date:
            return date
    return next((date.replace("??", "01") for date in exact[1:] if date[:4].isdigit()), None)


def _main_line(moves: pl.Series) -> pl.Series:
    """The first squares played, which tell a rematch from a copy with other annotations."""
    for _ in range(8):
        if not moves.str.contains("(", literal=True).any():
            break
        moves = moves.str.replace_all(r"\([^()]*\)", " ")
    return moves.str.extract_all("[a-h][1-8]").list.head(60).list.join("")

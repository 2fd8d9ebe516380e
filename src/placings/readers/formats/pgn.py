"""Chess games in Portable Game Notation, read a block at a time. White has the side advantage."""

import re
from collections.abc import Iterator
from itertools import chain, islice

import polars as pl

from placings.readers import limits
from placings.readers.decoding import lines
from placings.readers.matches.content_ids import text_hash
from placings.readers.raw_table import ROW, SAMPLE, RawTable, sample_of, unique_names
from placings.readers.sources import Source

ENDINGS = ("pgn",)
NO_NAME = r"^N\.? ?N\.?$"  # stands for a player who is not known
_NEXT = "\n\n[Event "  # ends a game, and any comment that was left open
_TAG = r'\[\s*\w+\s+"'
# Comments come first, so that a tag quoted in one is not taken for a tag.
_TOKEN = re.compile(
    r'\{[^}]*+\}|;[^\n]*|^%[^\n]*|\[\s*(\w+)\s+"([^\n]*?)(?<!(?<!\\)\\)"\s*\]|([^\s\[{;][^\[{;%]*)',
    re.MULTILINE,
)
_PLAIN_TAGS = r'\A(?:\[(?:[A-Z][A-Za-z]*[a-z][A-Za-z0-9]*|[A-Z]{1,3}) "[^"\\\n]*"\]\n?)+\z'
_ENDING = r"(1-0|0-1|1/2-1/2|\*)\s*$"
_ROLES = {"player#1": "White", "player#2": "Black", "result": "Result", "moves": "Moves"}
_ROLES |= {"event": "Event", "round": "Round", "variant": "Variant"}
_WHEN = ("Date", "Time", "UTCDate", "UTCTime", "EventDate")


def recognises(source: Source) -> bool:
    start = re.sub(r"\A(\s*(\{[^}]*\}|[;%].*))*+", "", source.start)
    tagged = re.search(r'(?m)(^|\r)\s*\[(Event|White|Black|Result)\s+"', start[:4096])
    named = re.search(r"(?i)\.pgn(\.\w+)?$", source.name) and source.start
    return bool(tagged or (named and start.lstrip()[:1] in "{;%"))


def read(source: Source) -> list[RawTable]:
    blocks = map(_games, _whole_games(source))
    first = list(islice(blocks, 2))
    tags = first[0]["tags"].str.extract_all(r"(?m)^\[\w+").explode(empty_as_null=True).drop_nulls()
    found = tags.unique(maintain_order=True).str.slice(1).to_list()
    # A tag that was asked for may first turn up in a later block.
    asked = [*source.options.where, *source.options.keep] if len(first) > 1 else []
    found += [name for name in asked if not any(name.lower() in tag.lower() for tag in found)]
    when = " + ".join(tag for tag in _WHEN if tag in found) or "Date"
    header = unique_names(source.name, list(dict.fromkeys([*_ROLES.values(), when, *found])))

    def batches(columns: list[str]) -> Iterator[pl.DataFrame]:
        row, partial = 1, 0
        for games in chain(first, blocks):
            batch = _columns(games, columns, when)
            yield batch.with_row_index(ROW, row)
            row, partial = row + batch.height, partial + _partly_dated(games)
        if partial:
            source.diagnostics.note(
                f"{source.name}: the date is partly unknown for {partial:,} of the games. Each "
                "takes its event's date, or else the first day of its month or year."
            )

    roles = {role: (tag,) for role, tag in (_ROLES | {"time": when}).items()}
    sample = sample_of(_columns(first[0].head(SAMPLE), header, when))
    return [RawTable(source.name, sample, batches, "game", undated_left_out=True, roles=roles)]


def _whole_games(source: Source) -> Iterator[str]:
    rest = ""
    for block in lines(source, longest=limits.DOCUMENT):
        text = rest + block.decode()
        cut = text.rfind(_NEXT)
        if cut <= 0:  # where games have no Event, or no blank line before it
            ends = re.finditer(r"(?<=[-/][012]|[ \n]\*)\s*\n(?=\[)", block.decode())
            cut = max((len(rest) + end.end() for end in ends), default=0)
        if cut > 0 and len(text) > limits.LINE:
            yield text[:cut]
            text = text[cut:].lstrip("\n")
        rest = text
        limits.check_document(source.name, len(rest))
    yield rest


def _games(text: str) -> pl.DataFrame:
    """For each game its `tags`, a line each, and its `moves` without comments."""
    first, *others = text.split(_NEXT)
    parts = pl.concat([pl.Series([first]), "[Event " + pl.Series(others, dtype=pl.String)])
    games = parts.str.splitn("\n\n", 2).struct.rename_fields(["tags", "moves"]).struct.unnest()
    tags, moves = pl.col("tags"), pl.col("moves").fill_null("")
    games = games.with_row_index("part").with_columns(
        moves.str.replace_all(r"\{[^}]*\}|;.*|(?m:^%.*)", " "),
        plain=tags.str.contains(_PLAIN_TAGS)
        & (tags.str.count_matches('[White "', literal=True) == 1)
        & ~moves.str.contains(_TAG),
    )
    # Polars reads games as programs write them, and the rest take the slow way.
    odd = [
        (n, *game) for n in games.filter(~pl.col("plain"))["part"] for game in _tokenised(parts[n])
    ]
    plain = games.filter("plain").drop("plain")
    return pl.concat([plain, pl.DataFrame(odd, plain.schema, orient="row")]).sort(
        "part", maintain_order=True
    )


def _tokenised(text: str) -> Iterator[tuple[str, str]]:
    games: list[tuple[dict[str, str], list[str]]] = []
    # A brace that nothing closes opens no comment, and would be searched from again and again.
    closed = text.rfind("}") + 1
    for tag, value, played in _TOKEN.findall(text[:closed] + text[closed:].replace("{", " ")):
        if tag:
            tag = tag.title() if tag.islower() or (tag.isupper() and len(tag) > 3) else tag
            ended = games and games[-1][1] and re.search(_ENDING, games[-1][1][-1].rstrip()[-8:])
            if not games or tag in games[-1][0] or ended:
                games.append(({}, []))
            games[-1][0][tag] = re.sub(r'\\(["\\])', r"\1", value)
        elif played and games:
            games[-1][1].append(played)
    for tags, moves in games:
        yield "\n".join(f'[{tag} "{value}"]' for tag, value in tags.items()), " ".join(moves)


def _tag(name: str) -> pl.Expr:
    return (
        pl.col("tags").str.extract(rf'(?m)^\[{pl.escape_regex(name)} "(.*)"\]$').replace("?", None)
    )


def _known(name: str) -> pl.Expr:
    tag = _tag(name)
    return pl.when(tag.str.contains(r"^[^?]*[^?\s][^?]*$")).then(tag)


def _day() -> pl.Expr:
    """The surest date that a game's tags give."""
    rough = [
        _tag(name).str.extract(r"^(\d{4}.*)").str.replace_all(r"\?\?", "01")
        for name in ("Date", "EventDate")
    ]
    return pl.coalesce(*map(_known, ("Date", "UTCDate", "EventDate")), *rough)


def _partly_dated(games: pl.DataFrame) -> int:
    partly = games.filter(pl.col("tags").str.contains(r'(?m)^\[Date ".*\?'))
    return int(partly.select(_day().count()).item())


def _columns(games: pl.DataFrame, names: list[str], when: str) -> pl.DataFrame:
    utc = _known("UTCDate").str.replace_all(r"\.", "-") + "T" + _known("UTCTime") + "Z"
    local = (
        _known("Date")
        + " "
        + _tag("Time").str.extract(r"^((?:[01]?\d|2[0-3]):[0-5]\d(?::[0-5]\d)?)")
    )
    ending, result = (
        pl.col("moves").str.tail(200).str.extract(_ENDING),
        _tag("Result").fill_null(""),
    )
    decided = result.is_in(["1-0", "0-1", "1/2-1/2"])
    computed = {
        "White": _tag("White").str.replace(NO_NAME, ""),
        "Black": _tag("Black").str.replace(NO_NAME, ""),
        "Round": _tag("Round").replace("-", None),
        "Variant": _tag("Variant").str.to_titlecase().replace("Chess", None).fill_null("Standard"),
        when: pl.coalesce(utc, local, _day()),
        "Result": pl.when(
            (result == "0-0") | (_tag("Termination").str.to_lowercase() == "unplayed")
        )
        .then(pl.lit("unplayed"))
        .when(result.is_in(["", "*"]))
        .then(ending)
        .when(decided & (ending != "*") & (ending != result))
        .then(result + " in the tag, but " + ending + " after the moves")
        .otherwise(result),
        "Moves": pl.lit(_openings(games["moves"])) if "Moves" in names else pl.lit(None),
    }
    return (
        games.lazy().select(computed.get(name, _tag(name)).alias(name) for name in names).collect()
    )


def _openings(moves: pl.Series) -> pl.Series:
    """A hash of the first squares played, which tell a rematch from a copy with other notes."""
    for _ in range(8):
        if not moves.str.contains("(", literal=True).any():
            break
        moves = moves.str.replace_all(r"\([^()]*\)", " ")
    squares = moves.str.extract_all("[a-h][1-8]").list.head(60).list.join("")
    return pl.Series([text_hash(text) if text else None for text in squares], dtype=pl.UInt64)

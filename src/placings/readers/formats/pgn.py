"""Read chess games in Portable Game Notation, a block at a time. White has the side advantage."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain, islice

import polars as pl

from placings.readers import limits
from placings.readers.decoding import lines
from placings.readers.matches.content_ids import text_hash
from placings.readers.raw_table import ROW, SAMPLE, RawTable, sample_of, unique_names
from placings.readers.sources import Source

ENDINGS = ("pgn",)
NO_NAME = r"^N\.? ?N\.?$"  # stands for a player who is not known

_NEXT_GAME = "\n\n[Event "  # ends a game, and any comment that was left open
_RESULT_THEN_TAG = r"(?<=[-/][012]|[ \n]\*)\s*\n(?=\[)"  # ends a game too, but is slower to find
_TAG_START = r'\[\s*\w+\s+"'
_COMMENT = r"\{[^}]*\}|;.*|(?m:^%.*)"
# Comments come first, so that a tag quoted in one is not taken for a tag.
_TOKEN = re.compile(
    r"\{[^}]*+\}|;[^\n]*|^%[^\n]*"  # a comment
    r'|\[\s*(\w+)\s+"([^\n]*?)(?<!(?<!\\)\\)"\s*\]'  # a tag and its value
    r"|([^\s\[{;][^\[{;%]*)",  # moves
    re.MULTILINE,
)
# Tags as programs write them: one a line, in their usual case, and with no escapes.
_PLAIN_TAGS = r'\A(?:\[(?:[A-Z][A-Za-z]*[a-z][A-Za-z0-9]*|[A-Z]{1,3}) "[^"\\\n]*"\]\n?)+\z'
_LONGEST_ACRONYM = 3  # letters of a tag that is rightly in capitals, such as ECO or FEN
_ENDING = r"(1-0|0-1|1/2-1/2|1/2-0|0-1/2|\*)\s*$"
_LONGEST_ENDING = len("1/2-1/2")
_DECIDED = ["1-0", "0-1", "1/2-1/2", "1/2-0", "0-1/2"]
_FORFEITS = {"1-0": "+/-", "0-1": "-/+", "0-0": "-/-"}  # as a table of games knows them
_CLOCK = r"^((?:[01]?\d|2[0-3]):[0-5]\d(?::[0-5]\d)?)"

_ROLES = {
    "player#1": "White",
    "player#2": "Black",
    "result": "Result",
    "moves": "Moves",
    "event": "Event",
    "round": "Round",
    "variant": "Variant",
}
_WHEN = ("Date", "Time", "UTCDate", "UTCTime", "EventDate")

# How far a file's first tag, and a game's result, are looked for. Each is a judgement in
# characters, which leaves room for stray text or white space.
_FIRST_TAG_WITHIN = 4096
_ENDING_WITHIN = 200
# These two decide the ids of games, and must not change. Both are judgements: a rematch seldom
# repeats thirty moves, and annotators seldom nest variations deeper.
_OPENING_SQUARES = 60
_DEEPEST_VARIATION = 8


def recognises(source: Source) -> bool:
    """Tell PGN by a tag after any comments, or by its name if a comment fills all of the start."""
    after_comments = re.sub(r"\A(\s*(\{[^}]*\}|[;%].*))*+", "", source.start)
    tag = r'(?m)(^|\r)\s*\[(Event|White|Black|Result)\s+"'
    if re.search(tag, after_comments[:_FIRST_TAG_WITHIN]):
        return True
    if not source.start or not re.search(r"(?i)\.pgn(\.\w+)?$", source.name):
        return False
    rest = after_comments.lstrip()
    return not rest or rest.startswith(("{", ";", "%"))


def read(source: Source) -> list[RawTable]:
    blocks = map(_games, _whole_games(source))
    ahead = list(islice(blocks, 2))  # the second shows whether there is more than one block
    tags = _tag_names(ahead[0])
    if len(ahead) > 1:  # a tag that was asked for may first turn up in a later block
        asked = [*source.options.where, *source.options.keep]
        tags += [name for name in asked if not any(name.lower() in tag.lower() for tag in tags)]
    time_header = " + ".join(tag for tag in _WHEN if tag in tags) or "Date"
    header = unique_names(source.name, list(dict.fromkeys([*_ROLES.values(), time_header, *tags])))

    def batches(columns: list[str]) -> Iterator[pl.DataFrame]:
        row = 1
        partly_dated = 0
        for games in chain(ahead, blocks):
            batch = _columns(games, columns, time_header)
            yield batch.with_row_index(ROW, row)
            row += batch.height
            partly_dated += _count_partly_dated(games)
        if partly_dated:
            source.diagnostics.note(
                f"{source.name}: the date is partly unknown for {partly_dated:,} of the games. "
                "Each takes its event's date, or else the first day of its month or year."
            )

    roles = {role: (tag,) for role, tag in _ROLES.items()} | {"time": (time_header,)}
    sample = sample_of(_columns(ahead[0].head(SAMPLE), header, time_header))
    return [RawTable(source.name, sample, batches, "game", undated_left_out=True, roles=roles)]


def _tag_names(games: pl.DataFrame) -> list[str]:
    opened = games["tags"].str.extract_all(r"(?m)^\[\w+").explode(empty_as_null=True).drop_nulls()
    return opened.unique(maintain_order=True).str.strip_prefix("[").to_list()


def _whole_games(source: Source) -> Iterator[str]:
    """Yield the text in blocks that are cut between games. A short file is one block."""
    rest = ""
    for block in lines(source, longest=limits.DOCUMENT):
        text = rest + block.decode()
        cut = text.rfind(_NEXT_GAME)
        if cut <= 0:  # the games have no Event, or no blank line before it
            ends = re.finditer(_RESULT_THEN_TAG, text[len(rest) :])
            cut = max((len(rest) + end.end() for end in ends), default=0)
        if cut > 0 and len(text) > limits.LINE:
            yield text[:cut]
            text = text[cut:].lstrip("\n")
        rest = text
        limits.check_document(source.name, len(rest))
    yield rest


def _games(text: str) -> pl.DataFrame:
    """Return for each game its `tags`, one a line, and its `moves` without comments.

    Polars splits the games that are as programs write them. The others go through `_tokenised`.
    """
    first, *others = text.split(_NEXT_GAME)
    parts = pl.concat([pl.Series([first]), "[Event " + pl.Series(others, dtype=pl.String)])
    games = parts.str.splitn("\n\n", 2).struct.rename_fields(["tags", "moves"]).struct.unnest()
    tags = pl.col("tags")
    moves = pl.col("moves").fill_null("")
    one_white = tags.str.count_matches('[White "', literal=True) == 1
    one_game = one_white & ~moves.str.contains(_TAG_START)
    games = games.with_row_index("part").with_columns(
        moves.str.replace_all(_COMMENT, " "), plain=tags.str.contains(_PLAIN_TAGS) & one_game
    )
    plain = games.filter("plain").drop("plain")
    odd = []
    for part in games.filter(~pl.col("plain"))["part"]:
        odd += [(part, game.tag_lines(), " ".join(game.moves)) for game in _tokenised(parts[part])]
    every = pl.concat([plain, pl.DataFrame(odd, plain.schema, orient="row")])
    return every.sort("part", maintain_order=True)


@dataclass
class _Game:
    tags: dict[str, str] = field(default_factory=dict)
    moves: list[str] = field(default_factory=list)  # the pieces between comments

    def has_ended(self) -> bool:
        """Return whether the moves so far end in a result."""
        if not self.moves:
            return False
        return bool(re.search(_ENDING, self.moves[-1].rstrip()[-_LONGEST_ENDING:]))

    def tag_lines(self) -> str:
        return "\n".join(f'[{tag} "{value}"]' for tag, value in self.tags.items())


def _tokenised(text: str) -> list[_Game]:
    """Parse games however they are laid out. A tag that repeats or follows a result opens one."""
    # A brace that nothing closes opens no comment, and would be searched from again and again.
    closed = text.rfind("}") + 1
    text = text[:closed] + text[closed:].replace("{", " ")
    games: list[_Game] = []
    for tag, value, moves in _TOKEN.findall(text):
        if tag:
            if tag.islower() or (tag.isupper() and len(tag) > _LONGEST_ACRONYM):
                tag = tag.title()
            if not games or tag in games[-1].tags or games[-1].has_ended():
                games.append(_Game())
            games[-1].tags[tag] = re.sub(r'\\(["\\])', r"\1", value)
        elif moves and games:
            games[-1].moves.append(moves)
    return games


def _columns(games: pl.DataFrame, names: list[str], time_header: str) -> pl.DataFrame:
    """Return the columns `names`. Each is the tag of that name, unless it is worked out here."""
    computed = {
        "White": _tag("White").str.replace(NO_NAME, ""),
        "Black": _tag("Black").str.replace(NO_NAME, ""),
        "Round": _tag("Round").replace("-", None),
        "Variant": _tag("Variant").str.to_titlecase().replace("Chess", None).fill_null("Standard"),
        "Result": _result(),
        time_header: _time(),
    }
    if "Moves" in names:
        computed["Moves"] = pl.lit(_openings(games["moves"]))
    columns = [computed.get(name, _tag(name)).alias(name) for name in names]
    return games.lazy().select(columns).collect()


def _tag(name: str) -> pl.Expr:
    """Return a tag's value, which is null if it is `?`."""
    line = rf'(?m)^\[{pl.escape_regex(name)} "(.*)"\]$'
    return pl.col("tags").str.extract(line).replace("?", None)


def _fully_known(name: str) -> pl.Expr:
    """Return a tag's value, which is null if it is blank or has a `?` anywhere."""
    tag = _tag(name)
    return pl.when(tag.str.contains(r"^[^?]*[^?\s][^?]*$")).then(tag)


def _time() -> pl.Expr:
    """Return the time in UTC, or else the local time, or else the day."""
    utc = _fully_known("UTCDate").str.replace_all(r"\.", "-") + "T" + _fully_known("UTCTime") + "Z"
    local = _fully_known("Date") + " " + _tag("Time").str.extract(_CLOCK)
    return pl.coalesce(utc, local, _day())


def _day() -> pl.Expr:
    """Return the surest date that a game's tags give. `1851.06.??` is the first of the month."""
    exact = [_fully_known(name) for name in ("Date", "UTCDate", "EventDate")]
    rough = [
        _tag(name).str.extract(r"^(\d{4}.*)").str.replace_all(r"\?\?", "01")
        for name in ("Date", "EventDate")
    ]
    return pl.coalesce(exact + rough)


def _count_partly_dated(games: pl.DataFrame) -> int:
    partly = games.filter(pl.col("tags").str.contains(r'(?m)^\[Date ".*\?'))
    return int(partly.select(_day().count()).item())


def _result() -> pl.Expr:
    """Return the Result tag, or else the result after the moves.

    Where the two disagree, the text says so. That is no known result, so the game is refused.
    """
    tagged = _tag("Result").fill_null("")
    ending = pl.col("moves").str.tail(_ENDING_WITHIN).str.extract(_ENDING)
    unplayed = (tagged == "0-0") | (_tag("Termination").str.to_lowercase() == "unplayed")
    contradicted = tagged.is_in(_DECIDED) & (ending != "*") & (ending != tagged)
    return (
        pl.when(unplayed)
        .then(tagged.replace_strict(_FORFEITS, default="unplayed"))
        .when(tagged.is_in(["", "*"]))
        .then(ending)
        .when(contradicted)
        .then(tagged + " in the tag, but " + ending + " after the moves")
        .otherwise(tagged)
    )


def _openings(moves: pl.Series) -> pl.Series:
    """Hash the first squares played, which tell a rematch from a copy with other annotations."""
    for _ in range(_DEEPEST_VARIATION):
        if not moves.str.contains("(", literal=True).any():
            break
        moves = moves.str.replace_all(r"\([^()]*\)", " ")  # the innermost variations
    squares = moves.str.extract_all("[a-h][1-8]").list.head(_OPENING_SQUARES).list.join("")
    return pl.Series([text_hash(text) if text else None for text in squares], dtype=pl.UInt64)

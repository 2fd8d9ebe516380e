"""Settle what only a whole record shows: which rows are one match, and whether it counts."""

import polars as pl

from placings.errors import PlacingsError, count, quoted, some
from placings.readers.formats.json.keys import (
    HOLDER,
    PLAY,
    ROWS,
    cells_of,
    column_of,
    kind,
    names_players,
)
from placings.readers.formats.json.winners import needs_ranks, ranked
from placings.readers.matches.content_ids import text_hash
from placings.readers.raw_table import ROW
from placings.readers.schema.headers import key, says
from placings.readers.sources import Source

# A match is left out if one of these keys has this value.
_LEFT_OUT = {
    "ignored": ("true", "marked as ignored"),
    "cooperative": ("true", "of cooperative games"),
    "complete": ("false", "marked as not complete"),
    "completed": ("false", "marked as not complete"),
}
_TITLES = ("game", "matchname")  # keys that may say what was played, rather than in which match
_ID_DIGITS = 12  # as in the ids that games of two sides get from their content


def settled(frame: pl.DataFrame, source: Source, unit: str) -> pl.DataFrame:
    """Return the rows of the matches that count, with ids and ranks where they had none."""

    def without(marked: pl.Expr, why: str) -> pl.DataFrame:
        is_unused = marked.all().over(PLAY)
        unused = frame.filter(is_unused)
        if unused.height == frame.height:
            raise PlacingsError(f"{source.name}: has only matches {why}. Export others.")
        if unused.height:
            matches = count(unused[PLAY].n_unique(), "match")
            where = f"{source.name}, {unit} {unused[ROW][0]}"
            source.diagnostics.note(f"Left out {matches} {why} (first: {where}).")
        return frame.filter(~is_unused)

    names = frame.columns
    has_players = column_of("player", names) is not None
    if has_players and HOLDER not in names:  # each record is a player's row, with her own marks
        return frame
    frame = frame.with_row_index(PLAY)
    if HOLDER in names:
        play = [ROW, HOLDER, cells_of("match", frame), cells_of("round", frame)]
        frame = frame.with_columns(pl.col(PLAY).min().over(play))
    for name in names:
        if kind(name) in _LEFT_OUT:
            value, why = _LEFT_OUT[kind(name)]
            frame = without(pl.col(name).eq_missing(value), why)
    if has_players and not any(map(_is_opponent, names)):
        if needs_ranks(frame, source):
            frame = ranked(frame, source)
            why = "with no winner, and without everybody's score or rank"
            frame = without(cells_of("rank", frame).is_null(), why)
        frame = _with_ids(frame, source)
    _note_games(frame, source)
    return frame.drop(PLAY, HOLDER, strict=False)


def _is_opponent(name: str) -> bool:
    """Return whether a key shows that a row is a whole game, and not one player's part in it."""
    return names_players(name) and says(name, "opponent", "loser", "away", "black", "2")


def _note_games(frame: pl.DataFrame, source: Source) -> None:
    games = frame.get_column("game.name", default=pl.Series()).drop_nulls().unique().sort()
    if len(games) > 1 and not source.options.where:
        source.diagnostics.note(
            f"{source.name}: different games are rated as one: {some([*map(quoted, games)])}. "
            "To choose, give --where game.name=NAME."
        )


def _with_ids(frame: pl.DataFrame, source: Source) -> pl.DataFrame:
    """Give each match an id in the column `match`, unless the file's own keys will do."""
    names = frame.columns
    named = column_of("match", names) or column_of("round", names)
    if not named:
        # A file's one undated list of rows may as well hold many matches, or a season's table.
        may_be_a_table = str(frame[HOLDER][0]).startswith(ROWS) and not column_of("time", names)
        if frame[PLAY].n_unique() == 1 and (may_be_a_table or source.options.event_per_file):
            return frame
        own = [name for name in ("uuid", "key") if name in names]
        return _told_apart(frame.with_columns(match=pl.coalesce(*own, _content_ids(frame))))
    if key(named) == "matchid" and "gameid" in map(key, names):  # which may be that of a title
        is_unique = frame[named].n_unique() == frame[PLAY].n_unique()
        return frame.rename({named: "match"}) if is_unique else frame
    are_titles = key(named) in _TITLES and not frame[named].str.contains(r"\d$").any()
    if are_titles or key(named) == "round":  # either may stand for several matches
        with_ids = _told_apart(frame.with_columns(match=pl.col(named)))
        return frame if with_ids["match"].equals(frame[named]) else with_ids
    return frame


def _told_apart(frame: pl.DataFrame) -> pl.DataFrame:
    """Put `-2` after an id that comes again on the same day and in the same event."""
    day = cells_of("time", frame).str.head(len("2025-01-31"))
    occasion = [cells_of(role, frame) for role in ("event", "season", "division")]
    turn = pl.col(PLAY).rank("dense").over("match", day, *occasion)
    ids = pl.when(turn > 1).then(pl.format("{}-{}", "match", turn)).otherwise("match")
    return frame.with_columns(match=ids)


def _content_ids(frame: pl.DataFrame) -> pl.Series:
    """Return ids that each depend on nothing but the match, so that they last as the file grows."""
    cells = [f"{name}=" + pl.col(name) for name in sorted({*frame.columns} - {ROW, HOLDER, PLAY})]
    rows = pl.concat_str(cells, separator="\t", ignore_nulls=True)
    plays = frame.group_by(PLAY).agg(rows.sort().str.join("\n")).rows()
    ids = {play: "g" + f"{text_hash(content):016x}"[:_ID_DIGITS] for play, content in plays}
    return frame[PLAY].replace_strict(ids)

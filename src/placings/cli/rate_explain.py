"""`placings rate --explain`: one player's rating, match by match, as it can be shown to them."""

from pathlib import Path

import polars as pl

from placings.cli.options import Style
from placings.cli.output import show, show_text, style_of
from placings.cli.page import Column, Need, fitted_table, paragraph
from placings.errors import count, in_words
from placings.log.identity import bare_id
from placings.ratings.answers.explain import logged_columns
from placings.ratings.changes.between import worth_a_row
from placings.ratings.changes.figures import fixed, percent, plain, signed, step
from placings.ratings.changes.reasons import evidence, surprising
from placings.ratings.changes.story import Story, story_of
from placings.ratings.labels import printable
from placings.ratings.ratings import Ratings, snapshot_of
from placings.ratings.snapshot import Snapshot
from placings.systems.royale import Hindsight


def show_explanation(ratings: Ratings, player: str, style: Style | None, out: Path | None) -> None:
    if style_of(style, out) != Style.table:
        show(ratings.explain(player), style, out)
        return
    snapshot = snapshot_of(ratings)
    story = story_of(snapshot, player)
    rows = _rows(snapshot, story)
    table = ""
    if rows.height:
        columns = _columns(snapshot, story, rows)
        table = fitted_table(columns, rows["what"].to_list(), rows["why"].to_list()) + "\n"
    show_text(table + paragraph(_summary(snapshot, story, rows)), out)


def _rows(snapshot: Snapshot, story: Story) -> pl.DataFrame:
    """The matches and the moves between them in order, with the ratings as they are printed."""
    log, decimals = snapshot.log, story.decimals
    facts = log.matches[story.matches["match"]]
    logged = logged_columns(snapshot, story)
    matches = story.matches.with_columns(
        *(column.alias(f"logged {column.name}") for column in logged),
        id=facts.select(bare_id(facts, log.timezone)).to_series(),
        event=facts["event"] if "event" in facts else pl.lit(None, pl.String),
    )
    rows = pl.concat([worth_a_row(story.between, decimals), matches], how="diagonal_relaxed")
    rows = rows.sort("match", maintain_order=True)
    rows = rows.with_columns(change=step("previous", "running", decimals))
    is_match, time = pl.col("what").is_null(), pl.col("time")
    date = (
        time.dt.convert_time_zone(log.timezone).dt.date() if log.timed else pl.format("#{}", time)
    )
    return rows.with_columns(
        date=date,
        what=printable(pl.col("what")),
        why=_ascii_minus(printable(pl.when(surprising() | ~is_match).then("why"))),
        before=_ascii_minus(fixed(pl.col("previous"), decimals)),
        change=_ascii_minus(signed(pl.col("change"), decimals)),
        rating=_ascii_minus(fixed(pl.col("running"), decimals)),
    )


def _ascii_minus(text: pl.Expr) -> pl.Expr:
    """As in the other tables of the command line."""
    return text.str.replace_all("−", "-", literal=True)


def _columns(snapshot: Snapshot, story: Story, rows: pl.DataFrame) -> list[Column]:
    """Those of which the player's matches have something to say, from left to right."""

    def column(heading: str, cell: pl.Expr, need: Need, right: bool = False) -> Column:
        cells = rows.select(printable(cell.cast(pl.String)).fill_null("")).to_series()
        return Column(heading, cells.to_list(), need, right)

    matches = story.matches
    in_lobbies = (matches["teams"] > 2).any()
    all_named = not matches["against"].has_nulls()
    score = pl.format(" {}-{}", plain(pl.col("score")), plain(pl.col("opponent_score")))
    # Where opponents are too many to name, only its event or its id tells which match it was.
    event = pl.col("event") if all_named else pl.coalesce("event", "id")
    columns = [
        column("date" if snapshot.log.timed else "match", pl.col("date"), Need.ALWAYS),
        column("event", event, Need.IF_ROOM if all_named else Need.WRAPPED),
        column("against", pl.col("against"), Need.WRAPPED),
        column("with", pl.col("with"), Need.OR_BELOW),
    ]
    if "side" in rows:
        columns.append(column("side", pl.col("side"), Need.ALWAYS))
    if "terms" in rows:
        columns.append(column("handicap", pl.col("terms"), Need.OR_BELOW))
    if in_lobbies:
        expected = pl.coalesce(percent(pl.col("win")) + " to win", fixed(pl.col("expected"), 1))
        columns.append(column("expected", expected, Need.ALWAYS, right=True))
    else:
        for name in ("win", "draw"):
            columns.append(column(name, percent(pl.col(name)), Need.ALWAYS, right=True))
    columns.append(column("result", pl.col("result") + score.fill_null(""), Need.ALWAYS))
    bots = [offset.name for offset in snapshot.model.offset_columns if offset.kind == "bots"]
    for logged in logged_columns(snapshot, story):
        if logged.name in bots:
            continue
        cell = pl.col(f"logged {logged.name}")
        if logged.dtype.is_float():
            cell = plain(cell.fill_nan(None), 2)
        if logged.name == "score":
            cell = pl.when(score.is_null()).then(cell)  # and so is not in the result
        columns.append(column(logged.name, cell, Need.OR_BELOW, logged.dtype.is_numeric()))
    figures = [
        column(n, pl.col(n), Need.ALWAYS, right=True) for n in ("before", "change", "rating")
    ]
    return [each for each in columns if any(each.cells)] + figures


def _summary(snapshot: Snapshot, story: Story, rows: pl.DataFrame) -> str:
    """What the rows add up to, and how to read them."""
    name, matches = story.name, story.matches
    now = pl.select(_ascii_minus(fixed(pl.lit(story.rating, pl.Float64), story.decimals))).item()
    if matches.is_empty():
        return f"{name} is rated {now}, and has played no match yet."
    words = f"{name} has played {count(matches.height, 'match')}: {_record(matches)}."
    if story.rating is None:
        return f"{words} That is not yet enough for a rating."
    if first := rows["before"][0]:
        words += f" The rating began at {first}, and is now {now}."
    else:
        words += f" The rating is now {now}."
    if not matches["expected"].count():
        return words

    words += " It rises after a result that is better than expected, and falls after a worse one."
    if (matches["teams"] > 2).any():
        words += ' "Expected" is the place that the ratings of all in the match pointed to.'
    elif matches["draw"].count():
        words += f' "Win" and "draw" are the chances that the ratings gave {name}.'
    else:
        words += f' "Win" is the chance that the ratings gave {name}.'
    if statistics := evidence(snapshot.model, snapshot.log):
        words += f" The rating also weighs {statistics}."
    if isinstance(snapshot.engine.system, Hindsight):
        words += " Each match is judged by all that is known today, so new results revise the rows."
    elif not snapshot.model.online:
        words += " Other players' later results move the rating too."
    return words


def _record(matches: pl.DataFrame) -> str:
    """Such as `7 won, 1 drawn and 4 lost`."""
    won, drawn = int(matches["won"].sum()), int(matches["drew"].sum())
    if (matches["teams"] > 2).any():
        return f"{won:,} won" if won else "none won"
    tally = {"won": won, "drawn": drawn, "lost": matches.height - won - drawn}
    return in_words([f"{number:,} {word}" for word, number in tally.items() if number])

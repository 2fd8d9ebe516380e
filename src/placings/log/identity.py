"""What makes a match the same match, in whichever file it turns up."""

import polars as pl


def scope(matches: pl.DataFrame) -> pl.Expr:
    """What an id is unique within: the event, or else the UTC day; null with neither."""
    known = [pl.col("event")] if "event" in matches else []
    known += [pl.col("time").dt.date().cast(pl.String)] if "time" in matches else []
    return pl.coalesce(*known, pl.lit(None, pl.String))


def bare_id(matches: pl.DataFrame) -> pl.Expr:
    """The id without the `scope/` that a log puts before ids that repeat."""
    return pl.col("match").str.strip_prefix((scope(matches) + "/").fill_null(""))


def match_keys(matches: pl.DataFrame) -> pl.Series:
    """For each row of `log.matches`, `scope/id`: the same however much else was read with it."""
    key = pl.concat_str(scope(matches), bare_id(matches), separator="/", ignore_nulls=True)
    return matches.select(key=key).to_series()

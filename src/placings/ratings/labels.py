"""What a player is called in front of other players."""

import polars as pl


def printable(text: pl.Expr) -> pl.Expr:
    """Text without the characters that SVG cannot hold or that reverse the text around them."""
    return text.str.replace_all(r"[\p{Cc}\x{202a}-\x{202e}\x{2066}-\x{2069}\x{fffe}\x{ffff}]", "�")


def labels(players: pl.DataFrame) -> pl.Series:
    """Each player's name, or id if there is none. Namesakes get their ids as well."""
    player = pl.col("player")
    if "name" not in players:
        return players.select(printable(player).alias("label")).to_series()
    name = pl.coalesce("name", player)
    label = (
        pl.when(name.is_duplicated() & (name != player))
        .then(pl.format("{} ({})", name, player))
        .otherwise(name)
    )
    return players.select(printable(label).alias("label")).to_series()

"""`placings rate --explain`: one player's rating, match by match."""

from pathlib import Path

from placings.cli.options import Style
from placings.cli.output import show
from placings.cli.rating import rating_decimals
from placings.ratings.ratings import Ratings


def show_explanation(ratings: Ratings, player: str, style: Style | None, out: Path | None) -> None:
    table = ratings.explain(player)
    show(table, style, out, rating_decimals(table))

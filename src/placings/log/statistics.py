"""The results beside the rank that need no setting, and what a team's figure means for a player."""

from typing import Any

STATISTICS = ("kills", "damage", "score")
TOTALS = ("kills", "damage")  # a team's figure is the sum of its players'; its score is each one's


def per_member(column: str, figure: Any, members: Any) -> Any:
    """What a team's `figure` is for each of its players. Takes numbers, or columns of them."""
    return figure / members if column in TOTALS else figure

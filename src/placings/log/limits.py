"""Limits on one match, far above real use, so that broken input is refused at once."""

TEAMS = 10_000
PLAYERS = 100_000
FIELD = 1_000  # characters in a name, or in any other cell that is used
LARGEST = 1e12  # of a weight, a statistic or a setting, so that squares and products stay finite

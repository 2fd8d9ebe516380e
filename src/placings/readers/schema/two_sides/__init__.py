"""Find the columns of a table with one row a game of two sides.

`sides` and `doubles` find who played. `results`, `sets` and `scores` find who won. `guesses`
proposes it where the headers do not say, and `doubts` refuses what could be either side's.
"""

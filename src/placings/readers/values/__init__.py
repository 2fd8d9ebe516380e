"""Parse cells as people type them.

Each parser takes the distinct values of a column, and gives null for what it cannot read. Where it
has to guess, it says so by calling its argument `guessed`.
"""

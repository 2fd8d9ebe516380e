"""What a user holds: a system, its ratings, and live ratings.

`system.py`, `ratings.py` and `live.py` have those three classes. Behind the last two is a
`Snapshot`, which other packages reach through `snapshot_of(ratings)`. `answers/` has a file for
each question, `changes/` says what each match did to a rating and why, and `saved/` is the ratings
file.
"""

"""Check a reading against what must be true of a log, whether it was given or inferred.

- `contradictions`: no column that looks like a result says otherwise.
- `repeats`: no game is there twice, from both sides or once for each pair of players.
- `outliers`: a sentinel such as -1 is no score, and no date is far from all others.
- `weights`: a body weight is not how much a match counts.
- `sense`: a reading that we propose gives matches with opponents and winners.

`--allow` ends each of the first three for a file that really is so.
"""

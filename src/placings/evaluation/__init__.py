"""Which system predicts best: metrics, backtest, cohorts and tuning.

`backtest.py` replays a log, and `metrics.py` scores each match. `comparison.py` sums the scores up,
over the players that `cohorts.py` picks and with the errors of `intervals.py`. `reliability.py`
checks that chances come true, and `tuning.py` is the public way to `engine/calibration/`.
"""

"""Which system predicts best: metrics, backtest, cohorts and tuning."""

"""A league: one safe record of results, settings and corrections, from which all else follows.

`league.py` has what a user calls, and `ledger.py` what the entries add up to. `database/` has the
two stores. `sheets/` takes in a file of results, and `running/` single matches from the service,
for which `history/` looks back. `changes/` has what else a keeper does, `forgetting/` erases a
person, and `copies/` backs up and restores.
"""

"""Erase a person from a league. docs/reference/leagues.md says what goes and what stays.

`forget` is the command. `person` finds all that they were called, and `survey` the texts in which
`mentions` sees one of those names. From that comes an `Erasure`. `rewriting` applies it to the
file, and `arrivals` to old matches that come again, which therefore look like the stored ones.
"""

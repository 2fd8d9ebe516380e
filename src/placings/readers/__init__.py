"""Read files and frames into a checked MatchLog.

1. `formats` turn bytes into raw tables.
2. `layouts.matcher` finds what a table's rows stand for, and `schema` each column's role.
3. `conversion` gives the cells their types, with the parsers in `values`.
4. The layout turns the rows into a row for each player.
5. `matches` groups the rows of all tables into matches, and sorts them.

`checks` holds what must be true of any reading, and `advice` tries the cures for one that fails.
`reading` is the way in, and `loading` leads each table through steps 2 to 4.
"""

"""Read files and frames into a checked MatchLog.

1. `formats` turn bytes into raw tables.
2. `layouts` recognise what a table's rows stand for, and `schema` gives each column its role.
3. `conversion` gives the cells their types, with the parsers in `values`.
4. The layout turns the rows into a row for each player.
5. `matches` groups the rows of all tables into matches, and checks and sorts them.

`reading` is the way in, and `loading` leads each table through steps 2 to 4.
"""

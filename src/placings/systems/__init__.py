"""The rating systems, one file or folder each, and their registry.

Each has its paper and its equations at the top of its file. In all of them, tied teams share the
mean of the places that they cover, all teams are updated from their ratings before the match, and
no result depends on the order of a match's rows or on what a player is called.
"""

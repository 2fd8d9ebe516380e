"""Make a log of rows of players: group them into matches, and rank, check and sort them."""

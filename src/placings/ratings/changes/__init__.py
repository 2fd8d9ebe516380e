"""What each match did to each player's rating, and why. `explain` and the site both tell this."""

"""The process that keeps a league's site in memory, so that reading holds up no post."""

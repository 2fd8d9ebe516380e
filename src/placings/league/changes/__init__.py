"""What a keeper does to a league besides adding results. Each is stored as a change."""

"""One small log, and plain views of a log to compare."""

CLEAN = """match,time,team,player,rank,kills,damage
1,2025-01-31,red,ana,1,3,250.5
1,2025-01-31,red,René,1,0,1200
1,2025-01-31,blue,007,2,1,80
1,2025-01-31,blue,7,2,1,0
2,2025-02-03,red,ana,2,0,10
2,2025-02-03,blue,007,1,2,99.25
2,2025-02-03,green,NA,2,0,0
"""
RESULTS = [
    [(1, ["René", "ana"]), (2, ["007", "7"])],
    [(1, ["007"]), (2, ["NA"]), (2, ["ana"])],
]


def results(log):
    """For each match, (rank, players) for each team, best first. The anonymous are `?`."""
    matches = {}
    for match, team, player, rank in log.table().select("match", "team", "player", "rank").rows():
        matches.setdefault(match, {}).setdefault(team, (rank, []))[1].append(player or "?")
    return [sorted(teams.values()) for teams in matches.values()]


def winners(log):
    """For each game of two, the winner or `draw`."""
    return ["draw" if one[0] == two[0] else one[1][0] for one, two in results(log)]


def ids(log):
    return log.matches["match"].to_list()


def said(log, *words):
    return any(all(word in note for word in words) for note in log.notes)


def commands(outcome):
    """The commands that a refusal offers."""
    return [line for line in outcome.err.splitlines() if line.startswith("placings ")]

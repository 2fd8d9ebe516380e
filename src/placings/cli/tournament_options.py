"""Options that `tournament` and `standings` share, and the values that they take as text."""

from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from placings.cli.arena_options import columns_in, parse_skills, parse_sweeps
from placings.cli.help import RARE
from placings.errors import PlacingsError, did_you_mean

if TYPE_CHECKING:
    from placings.arena import Arena

GamesOption = Annotated[
    int | None,
    Option(metavar="N", help="In place of the format's games; with a match point, the most."),
]
RunsOption = Annotated[
    int, Option(metavar="N", help="How many times to play it out.", rich_help_panel=RARE)
]


def parse_arena(texts: list[str]) -> "Arena":
    """An arena from `rule=value,rule=value`, in which the word `extended` may stand too."""
    from placings.arena import Arena

    items = [item.strip() for text in texts for item in text.split(",") if item.strip()]
    known = [rule.name for rule in fields(Arena)]
    rules: dict[str, Any] = {}
    for item in items:
        if item == "extended":
            continue
        name, _, value = (part.strip() for part in item.partition("="))
        name = name.replace("-", "_")
        if name not in known or not value or name in rules:
            hint = "" if name in known else did_you_mean(name, [*known, "extended"])
            raise PlacingsError(
                f"--arena has {item!r}.{hint} Give each rule once, like skills=normal,loot=random. "
                f"The rules are {', '.join(known)}."
            )
        rules[name] = parse_skills(value) if name == "skills" else parse_sweeps([item])[name][0]
    return (Arena.extended if "extended" in items else Arena)(**rules)


def read_teams(path: Path) -> dict[str, list[str]]:
    """The players of each team, from a table with the columns `team` and `player`.

    With `team` alone, each team is its own player, as in a score sheet of whole teams.
    """
    if "team" not in (table := columns_in(path, ["team", "player"])):
        raise PlacingsError(
            f"{path}: has no teams. Head it team,player, with a row for each player."
        )
    teams: dict[str, list[str]] = {}
    for cells in table.to_dicts():
        team, player = cells["team"], cells.get("player", cells["team"])
        if not (team and player):
            raise PlacingsError(
                f"{path}, row {cells['row']}: found only {team or player!r}. "
                "Give a team and a player."
            )
        teams.setdefault(team, []).append(player)
    if len(teams) < 2:
        raise PlacingsError(f"{path}: names fewer than two teams. Add a row for each player.")
    return teams

"""The simulator's page, with a control for each setting of `Arena`."""

from dataclasses import asdict

from placings.arena import Arena
from placings.tournament import Format
from placings.web.pages import render
from placings.web.serve import limits

# A rule that is not listed still gets a control, under its own name.
_LABELS = {
    "players": ("Players", f"From 2 to {limits.MAX_PLAYERS:,}"),
    "squad": ("Squad size", "A squad moves and fights as one"),
    "skills": ("Skills", "Exponential: a few stand far above the rest"),
    "shrink": ("Shrinking zone", "Drives everyone together"),
    "shrink_rate": ("Zone speed", "Cells of radius a tick"),
    "terrain": ("Terrain", "Cells differ in advantage"),
    "skill_weight": ("Weight of skill", "Terrain decides the rest of a fight"),
    "skilful_movement": ("Skilful movement", "The skilled find better ground"),
    "skilful_terrain": ("Skilful use of terrain", "The skilled gain more from it"),
    "loot": ("Loot", "A win raises or lowers skill"),
    "penalty": ("Movement penalty", "What an attacker gives up"),
    "penalty_rule": ("Penalty rule", "Flat, or changed by skill"),
}


def simulator_page() -> str:
    designs = {
        "Stage 1": Arena(shrink=False),
        "Stage 2": Arena(),
        "Extended": Arena.extended(),
    }
    return render(
        "simulator.html",
        rules=asdict(Arena()),
        labels=_LABELS,
        choices=limits.OPTIONS,
        designs={name: asdict(arena) for name, arena in designs.items()},
        presets={
            name: (Format.preset(name).about, text) for name, text in Format.presets().items()
        },
        limits=limits,
    )

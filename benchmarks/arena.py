"""The arena's speed: beside its plain Python twin, on two threads, and with more players.

Every figure is the best of five rounds, and each round times all cases in turn, so that a busy
spell on the machine hits them alike. Times are by the wall clock, with kernels warm. They cover all
of `Arena.simulate`: drawing skills, playing and scoring. The twin (tests/arena/twin.py) only plays;
it takes its numbers from Python's `random` and looks at every living player to find those in reach.
"""

import random
import time
from functools import partial

from placings import Arena
from placings.arena.skills import draw_skills
from tests.arena import twin

ROUNDS = 5
STAGE_2 = Arena()


def kernel(arena, games, threads=1):
    return games, partial(arena.simulate, games, seed=1, threads=threads)


def plain_python(arena, games):
    fields, chance = draw_skills(arena, games, seed=1).tolist(), random.Random(1).random
    return games, lambda: [twin.Game(arena, skills, chance).play() for skills in fields]


def games_a_second(cases):
    best = dict.fromkeys(cases, 0.0)
    for _ in range(ROUNDS):
        for name, (games, play) in cases.items():
            started = time.perf_counter()
            play()
            best[name] = max(best[name], games / (time.perf_counter() - started))
    return best


def main():
    STAGE_2.simulate(10)
    cases = {
        "Stage 2, 100 players, plain Python": plain_python(STAGE_2, 100),
        "Stage 2, 100 players": kernel(STAGE_2, 40_000),
        "Stage 2, 100 players, two threads": kernel(STAGE_2, 80_000, threads=2),
        "Stage 2, 1,000 players": kernel(Arena(players=1000), 4000),
        "Stage 2, 10,000 players": kernel(Arena(players=10_000), 400),
        "Stage 1 (no zone), 100 players": kernel(Arena(shrink=False), 10_000),
        "Extended design, 100 players": kernel(Arena.extended(), 20_000),
    }
    speeds = games_a_second(cases)
    print("| Design | Games a second |\n|---|--:|")
    for name, speed in speeds.items():
        print(f"| {name} | {speed:,.0f} |")
    python, one, two, crowded, largest, *_ = speeds.values()
    print("\n| Measure | Found | Target |\n|---|--:|--:|")
    print(f"| Stage 2 games a second on one core | {one:,.0f} | at least 15,000 |")
    print(f"| Times as fast as plain Python | {one / python:.0f} | at least 100 |")
    print(f"| Times as fast on two threads as on one | {two / one:.2f} | at least 1.7 |")
    print(f"| Cost of 1,000 players, in games of 100 | {one / crowded:.1f} | at most 15 |")
    print(f"| Cost of 10,000 players, in games of 1,000 | {crowded / largest:.1f} | at most 15 |")


if __name__ == "__main__":
    main()

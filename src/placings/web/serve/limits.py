"""What the simulator takes, and how it refuses the rest."""

import reprlib

from placings.arena.settings import CHOICES, DISTRIBUTIONS, MAX_SHRINK_RATE
from placings.errors import PlacingsError, quoted

MAX_PLAYERS = 1_000
MAX_GAMES = 200_000
MAX_RUNS = 20_000
MAX_FORMAT_TEXT = 4_000
MAX_SEED = 2**53 - 1  # the largest whole number that a page can hold exactly

# The library takes more players and larger squads, so its own refusals would state wrong limits.
WHOLE_NUMBERS = {
    "players": (2, MAX_PLAYERS),
    "squad": (1, MAX_PLAYERS // 2),
    "seed": (0, MAX_SEED),
    "games": (1, MAX_GAMES),
    "runs": (1, MAX_RUNS),
}
RANGES = WHOLE_NUMBERS | {
    "shrink_rate": (0, MAX_SHRINK_RATE),
    "skill_weight": (0, 1),
    "penalty": (0, 1),
}
OPTIONS = {"skills": DISTRIBUTIONS, **CHOICES}


class SettingError(PlacingsError):
    """A message that begins with the name of `setting`, for the page to put its label there."""

    def __init__(self, setting: str, complaint: str) -> None:
        super().__init__(f"{setting} {complaint}")
        self.setting = setting


def check(name: str, value: float | str) -> None:
    """Refuse a value of the right type that is outside its range, or is not among its options."""
    if isinstance(value, str):
        allowed = name not in OPTIONS or value in OPTIONS[name]
    else:
        allowed = name not in RANGES or RANGES[name][0] <= value <= RANGES[name][1]
    if not allowed:
        raise refusal(name, value)


def refusal(name: str, value: object, otherwise: str = "") -> SettingError:
    """What was given and what to give. `otherwise` is the advice for a setting not listed here."""
    if name in RANGES:
        least, most = RANGES[name]
        kind = "a whole number" if name in WHOLE_NUMBERS else "a number"
        # A browser sends an empty box and one that holds no number alike, as "".
        found = "needs a number" if value in ("", None) else f"is {_shown(value)}"
        return SettingError(name, f"{found}. Give {kind} from {least:,} to {most:,}.")
    if name in OPTIONS:
        *others, last = OPTIONS[name]
        found = "is not set" if value in ("", None) else f"is {_shown(value)}"
        return SettingError(name, f"{found}. Choose {', '.join(others)} or {last}.")
    if name == "custom" and isinstance(value, str) and len(value) > MAX_FORMAT_TEXT:
        return SettingError(
            name, f"has {len(value):,} characters. Give at most {MAX_FORMAT_TEXT:,}."
        )
    return SettingError(name, f"is {_shown(value)}. {otherwise}")


def _shown(value: object) -> str:
    if isinstance(value, int | float) and not isinstance(value, bool):
        return f"{value:,}".removesuffix(".0")
    return quoted(value) if isinstance(value, str) else reprlib.repr(value)

"""Follow an effect, such as the side advantage, past the end of its range if a log calls for it.

An effect is a setting that can have either sign. Spreads and weights stay within their ranges,
beyond which a solver may not converge.
"""

from collections.abc import Callable, Sequence

from placings.engine.calibration.trials import CLEARLY, rounded
from placings.engine.settings import Setting, declared, values_of, with_values
from placings.engine.spec import Kind

# These are judgements. The values go up to four times the end of the range.
_FACTORS = (2**0.5, 2, 2**1.5, 4)
# A range also keeps a setting from stretching or inflating a list for next to no gain, so a value
# beyond it must save this share of the loss.
_WORTH_IT = 0.005


def beyond_ranges(system: Kind, names: Sequence[str], loss: Callable[[Kind], float]) -> Kind:
    """Each effect among `names` at an end of its range goes further, if that is clearly better."""
    for name in names:
        values = values_of(system)
        further = _further(declared(system)[name], values[name])
        if not further:
            continue
        # A setting's numbers for its columns change together.
        together = {each: values[each] for each in values if _field(each) == _field(name)}
        tried = [with_values(system, together | {name: value}) for value in further]
        at_the_end = loss(system)
        to_beat = at_the_end - max(CLEARLY, _WORTH_IT * at_the_end)
        for candidate in tried:
            if (found := loss(candidate)) < to_beat:
                system, to_beat = candidate, found - CLEARLY
    return system


def _field(name: str) -> str:
    return name.partition("[")[0]


def _further(setting: Setting, value: float) -> list[float]:
    """The values to try, if `value` is an effect's and at an end of its range."""
    is_effect = setting.tune and setting.tune[0] < 0 and setting.least is setting.most is None
    if not is_effect or value not in (setting.tune or ()):
        return []
    return [rounded(value * factor) for factor in _FACTORS]

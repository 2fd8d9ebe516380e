"""The settings that a rater has had before its present ones."""

from collections.abc import Iterable, Iterator, Sequence

from placings.engine.model import Model, model_of
from placings.engine.periods import cut_at
from placings.engine.settings import with_values
from placings.log.league.schedule import Period
from placings.log.moments import DAY


class EarlierSettings:
    """A period's model is made only when it is needed, as most batches lie in the last."""

    def __init__(self, periods: Iterable[Period]) -> None:
        self.periods = list(periods)
        self._models: dict[int, Model] = {}

    def stretches(
        self, matches: range, ends: Sequence[int], present: Model
    ) -> Iterator[tuple[range, Model]]:
        """`matches` in stretches, each with its model. `ends` is as `Batch.period_ends`."""
        for stretch, number in cut_at(ends, matches):
            yield stretch, present if number is None else self._model(number, present)

    def model_on(self, day: float, present: Model) -> Model:
        """The model for a soft reset on `day`."""
        for number, period in enumerate(self.periods):
            if day <= period.end / DAY:
                return self._model(number, present)
        return present

    def _model(self, number: int, present: Model) -> Model:
        if number not in self._models:
            system = with_values(present.system, self.periods[number].settings)
            self._models[number] = model_of(system)
        return self._models[number]

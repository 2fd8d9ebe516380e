"""The teams that a format is tried on."""

from placings.arena import Arena
from placings.errors import PlacingsError, count, note
from placings.tournament.arena_field import ArenaField
from placings.tournament.format import Format
from placings.tournament.runs import Entrants
from placings.tournament.stage import MAX_TEAMS


class Field:
    """Teams and the way that their games go."""

    def __init__(self, source: Arena) -> None:
        self._kind = ArenaField(source)

    def __str__(self) -> str:
        return str(self._kind)

    def __repr__(self) -> str:
        return f"<Field: {self}>"

    @property
    def _names(self) -> list[str] | None:
        """The teams, if they are the same in every run."""
        return self._kind.names

    def _entrants(self, format: Format, said: set[str]) -> Entrants:
        """The field at the size that `format` needs, with a note of what is not yet `said`."""
        stages = format._stages()
        shape = format.lobby, format.squad, stages[0].groups
        try:
            entrants = self._kind.entrants(*shape)
            if entrants.teams > MAX_TEAMS:
                raise PlacingsError(
                    f"the field has {entrants.teams:,} teams. Give at most {MAX_TEAMS:,}."
                )
            format._check_sizes(entrants.teams)
        except PlacingsError as error:
            raise PlacingsError(f"{format.name}: {error}") from None
        remarks = self._kind.remarks(*shape, any(stage.kill_points for stage in stages))
        if format._entrants() not in (None, entrants.teams):
            teams = count(entrants.teams, "team")
            remarks.append(
                f"it is for {format._entrants()} teams, and is played by the {teams} given"
            )
        for remark in remarks:
            if (message := f"{format.name}: {remark}.") not in said:
                said.add(message)
                note(message)
        return entrants

"""Who is looking at a page."""

from typing import NamedTuple


class Visitor(NamedTuple):
    """Templates know this as `visitor`. A reader of a public site is neither of the two."""

    is_keeper: bool = False
    is_member: bool = False  # whether they came by the invitation that holds now
    player: str | None = None  # the id that a member has picked, if it is still the league's
    label: str = ""  # of that player
    signs_in: bool = True  # with no token, there is no signing in or out

    @property
    def may_enter(self) -> bool:
        return self.is_keeper or self.player is not None

"""What a player's later matches say about their earlier skill and form.

A match leaves a *site* on each of its rows: a Gaussian message about the rating less `CENTRE`, as a
precision and a precision times a mean, in units of `SCALE`. Each offset gets two more columns.

A backward sweep sums the later sites into each row's five `messages`: the precision matrix Λ of
(rating, form), and η, which is Λ times their mean. The forward sweep uses them up, and leaves in
their place what the next backward sweep needs, and the rating given all matches. So one array
serves for both, which halves the memory that they take.
"""

import numpy as np

from placings.engine.lobby import Lobby
from placings.kernels import Floats, Ints, Record, fused, inline, kernel
from placings.kernels.prefetch import prefetch
from placings.systems.royale.offsets import kept_share, site_column
from placings.systems.royale.prior import CENTRE, SCALE
from placings.systems.royale.studio import GAUSSIAN_WIDTH, PRECISION, WEIGHTED_MEAN, Studio

MESSAGE_WIDTH = 5
# After a backward sweep, a row of `messages` has the three entries of Λ and the two of η.
RATING_PRECISION, CROSS_PRECISION, FORM_PRECISION = 0, 1, 2
RATING_PULL, FORM_PULL = 3, 4
# After a forward sweep, it has what happened to the player on the way to the match (the two results
# of `prior.age`, and the gain from practice), and their rating and variance given all matches.
FADED, WANDERED, GAINED, RATING, VARIANCE = range(MESSAGE_WIDTH)

# Going backwards, each offset has a Gaussian message, and then the day that the message is about.
_DAY = GAUSSIAN_WIDTH
OFFSET_MESSAGE_WIDTH = GAUSSIAN_WIDTH + 1

_AHEAD = 24  # rows by which fetching leads a backward sweep: about as many as a core can wait for


@inline
def message_row(lobby: Lobby, number: int) -> int:
    """Where the seat `number` has its row among `lobby.own.messages` and `lobby.own.sites`."""
    return int(lobby.first - lobby.own.first_row + number)


@inline
def hear_later(
    player: Record, seat: Record, message: Floats, faded: float, wandered: float, gained: float
) -> None:
    """Use up a row's message, and leave in it what happened on the player's way to the match."""
    _cavity(player, message, seat)
    message[FADED] = faded
    message[WANDERED] = wandered
    message[GAINED] = gained


@fused
def _cavity(player: Record, message: Floats, seat: Record) -> None:
    """Give the seat the player's rating from all their matches but this one, and note it too.

    Earlier matches give (rating, form) the mean μ and the covariance Σ, and `message` has what the
    later ones say. With M = I + ΣΛ, both give the mean M⁻¹(μ + Ση) and the covariance M⁻¹Σ.
    """
    variance = player.variance
    covariance = player.covariance
    form_variance = player.form_variance
    rating_precision = message[RATING_PRECISION]
    cross_precision = message[CROSS_PRECISION]
    form_precision = message[FORM_PRECISION]
    rating_pull = message[RATING_PULL]
    form_pull = message[FORM_PULL]

    # The entries of M go by row and column.
    m11 = 1 + variance * rating_precision + covariance * cross_precision
    m12 = variance * cross_precision + covariance * form_precision
    m21 = covariance * rating_precision + form_variance * cross_precision
    m22 = 1 + covariance * cross_precision + form_variance * form_precision
    per_determinant = 1 / (m11 * m22 - m12 * m21)

    # These are the two entries of μ + Ση.
    rating = player.rating - CENTRE + variance * rating_pull + covariance * form_pull
    form = player.form + covariance * rating_pull + form_variance * form_pull
    seat.rating = message[RATING] = CENTRE + (m22 * rating - m12 * form) * per_determinant
    seat.variance = message[VARIANCE] = (m22 * variance - m12 * covariance) * per_determinant


@fused
def leave_site(player: Record, seat: Record, message: Floats, site: Floats) -> None:
    """Store the `site` that would cause the seat's step from the cavity in `message`.

    The seat gets the step that this site causes in `player`, who knows only of earlier matches.
    """
    rating = message[RATING]
    variance = message[VARIANCE]
    left = 1 - variance * seat.curvature
    message[RATING] = rating + variance * seat.gradient
    message[VARIANCE] = variance * left

    # The site is a parabola with this slope at the cavity's rating.
    slope = seat.gradient / left
    precision = seat.curvature / left
    site[PRECISION] = precision * SCALE**2
    site[WEIGHTED_MEAN] = (slope + precision * (rating - CENTRE)) * SCALE

    kept = 1 / (1 + player.variance * precision)
    seat.gradient = (slope + precision * (rating - player.rating)) * kept
    seat.curvature = precision * kept


@kernel(allocates=False)
def sweep_back(
    form: float,
    player: Ints,
    seats: tuple[int, int],
    sites: Floats,
    messages: Floats,
    later: Floats,
    room: Ints,
) -> None:
    """Fill `messages` from `sites`, by a backward information filter, for a range of `seats`.

    `form` is the setting, and `player` has each row's seat in the pool. `later` comes as a row of
    zeros for each player, and carries their message from each of their matches to the one before.
    """
    for stop in range(len(sites), 0, -len(room)):
        rows = room[: _rows_of(seats, player, max(stop - len(room), 0), stop, room)]
        for number in range(len(rows)):
            coming = rows[min(number + _AHEAD, len(rows) - 1)]
            prefetch(later, player[coming])
            prefetch(messages, coming)
            prefetch(sites, coming)
            row = np.uint64(rows[number])
            _step_back(form, sites[row], messages[row], later[np.uint32(player[row])])


@inline
def _rows_of(seats: tuple[int, int], player: Ints, first: int, stop: int, out: Ints) -> int:
    """List the rows from `first` up to `stop` that have these seats, the last first; count them."""
    found = 0
    for row in range(stop - 1, first - 1, -1):
        # A branch here would be a toss of a coin, so a row that is not wanted is written over.
        out[found] = row
        found += (seats[0] <= player[row]) & (player[row] < seats[1])
    return found


@fused
def _step_back(form: float, site: Floats, message: Floats, carried: Floats) -> None:
    """Leave a player's `carried` message in one row, and take it back to their match before."""
    faded = np.float64(message[FADED])
    wandered = np.float64(message[WANDERED])
    gained = np.float64(message[GAINED])
    for column in range(MESSAGE_WIDTH):
        message[column] = carried[column]

    # Add this match's site. Anderson's leaps can leave one with a precision below 0.
    carried[RATING_PRECISION] += max(site[PRECISION], 0.0) * (1 / SCALE**2)
    carried[RATING_PULL] += site[WEIGHTED_MEAN] * (1 / SCALE)
    renewed = form**2 * faded * (2 - faded)
    _back_through_noise(carried, renewed, wandered)
    _back_through_means(carried, faded, gained)


@fused
def _back_through_noise(message: Floats, renewed: float, wandered: float) -> None:
    """Widen a message by the new form and the wandering of skill on the way to its match.

    That noise has the covariance N, which is `renewed` in every entry, plus `wandered` in the
    rating's own. With M = I + ΛN, Λ becomes M⁻¹Λ, and η becomes M⁻¹η.
    """
    rating_precision = message[RATING_PRECISION]
    cross_precision = message[CROSS_PRECISION]
    form_precision = message[FORM_PRECISION]
    rating_pull = message[RATING_PULL]
    form_pull = message[FORM_PULL]

    # The entries of M go by row and column.
    m11 = 1 + rating_precision * (renewed + wandered) + cross_precision * renewed
    m12 = (rating_precision + cross_precision) * renewed
    m21 = cross_precision * (renewed + wandered) + form_precision * renewed
    m22 = 1 + (cross_precision + form_precision) * renewed
    per_determinant = 1 / (m11 * m22 - m12 * m21)

    message[RATING_PRECISION] = (m22 * rating_precision - m12 * cross_precision) * per_determinant
    message[CROSS_PRECISION] = (m22 * cross_precision - m12 * form_precision) * per_determinant
    message[FORM_PRECISION] = (m11 * form_precision - m21 * cross_precision) * per_determinant
    message[RATING_PULL] = (m22 * rating_pull - m12 * form_pull) * per_determinant
    message[FORM_PULL] = (m11 * form_pull - m21 * rating_pull) * per_determinant


@fused
def _back_through_means(message: Floats, faded: float, gained: float) -> None:
    """Take a message back through the practice, and then through the fading of form.

    Practice added `gained` to the rating. The fading F took (rating, form) to
    (rating − faded × form, kept × form), so Λ becomes FᵀΛF, and η becomes Fᵀη.
    """
    rating_precision = message[RATING_PRECISION]
    cross_precision = message[CROSS_PRECISION]
    form_precision = message[FORM_PRECISION]
    rating_pull = message[RATING_PULL] - rating_precision * gained
    form_pull = message[FORM_PULL] - cross_precision * gained

    kept = 1 - faded
    message[CROSS_PRECISION] = kept * cross_precision - faded * rating_precision
    message[FORM_PRECISION] = (
        faded**2 * rating_precision - 2 * faded * kept * cross_precision + kept**2 * form_precision
    )
    message[RATING_PULL] = rating_pull
    message[FORM_PULL] = kept * form_pull - faded * rating_pull


@kernel(allocates=False)
def sweep_offsets_back(
    studio: Studio, sites: Floats, first_rows: Ints, day: Floats, timed: bool, later: Floats
) -> None:
    """Fill `studio.later` from `sites`, as `sweep_back` does for the players.

    `later` comes as a row of `OFFSET_MESSAGE_WIDTH` zeros for each offset.
    """
    matches = len(first_rows) - 1
    for match in range(matches - 1, -1, -1):
        for column in range(len(studio.spread)):
            # Rows can share an offset, so all hear of the later matches before any adds its site.
            for row in range(first_rows[match], first_rows[match + 1]):
                if studio.links[row, column] >= 0:
                    carried = later[studio.links[row, column]]
                    kept = kept_share(carried[_DAY] - day[match], timed, studio.days[column])
                    _unfade(carried, kept, studio.spread[column])
                    carried[_DAY] = day[match]
                    studio.later[row, column, PRECISION] = carried[PRECISION]
                    studio.later[row, column, WEIGHTED_MEAN] = carried[WEIGHTED_MEAN]
            site = site_column(column)
            for row in range(first_rows[match], first_rows[match + 1]):
                if studio.links[row, column] >= 0:
                    carried = later[studio.links[row, column]]
                    carried[PRECISION] += max(sites[row, site + PRECISION], 0.0) / SCALE**2
                    carried[WEIGHTED_MEAN] += sites[row, site + WEIGHTED_MEAN] / SCALE


@inline
def _unfade(message: Floats, kept: float, spread: float) -> None:
    """Turn a message about an offset into one about it before it faded to the share `kept`."""
    renewed = (1 - kept**2) * spread**2
    factor = kept / (1 + renewed * message[PRECISION])
    message[PRECISION] *= kept * factor
    message[WEIGHTED_MEAN] *= factor

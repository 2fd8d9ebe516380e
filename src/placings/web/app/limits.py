"""How much, and how often, the site takes."""

import time
from collections import deque

# These are judgements, well above what people do by hand.
FORM_BYTES = 256 << 10
UPLOAD_BYTES = 20 << 20
BODY_SECONDS = 120
SEATS = 500  # players in a result that is entered by hand
NAME_LENGTH = 60
# Behind a proxy, all visitors have its address. The JSON routes count no tries.
WRONG_TOKENS = 5, 30  # a minute: from one address, and from all
ENTRIES = 20, 120  # results and new players a minute: by one member, and by all
_MINUTE = 60


class MinuteLimit:
    """Allows so many events within a minute for each key, and so many for all together."""

    def __init__(self, each: int, together: int) -> None:
        self._each, self._together = each, together
        self._events: deque[tuple[float, object]] = deque()

    def allows(self, key: object) -> bool:
        while self._events and self._events[0][0] < time.monotonic() - _MINUTE:
            self._events.popleft()
        own = sum(other == key for _, other in self._events)
        return own < self._each and len(self._events) < self._together

    def count(self, key: object) -> None:
        self._events.append((time.monotonic(), key))

"""The library's messages, for somebody who has no terminal."""

import re

from placings.addresses import Address

_SENTENCE = re.compile(r"(?<=[.?])(?= [A-Z`'-])")
_OF_A_TERMINAL = re.compile(r"`(placings|league) |(?<![\w'-])--[a-z]{2}")


def for_a_page(message: str, league: Address) -> str:
    """Without the league's path, and without the sentences that name a command or an option."""
    message = message.replace(f"{league} is unchanged. ", "").replace(f"{league}: ", "")
    lines = []
    for line in message.replace(str(league), "the league").splitlines():
        first, *others = _SENTENCE.split(line)
        if first.startswith("--column"):  # which the form for a sheet's columns stands for
            first, others = first.replace("--column", "The choice of columns", 1), []
        lines.append(first + "".join(each for each in others if not _OF_A_TERMINAL.search(each)))
    return "\n".join(lines)


def notes_for_a_page(notes: list[str], league: Address) -> list[str]:
    worded = (for_a_page(note, league) for note in dict.fromkeys(notes))
    return [note for note in worded if not _OF_A_TERMINAL.search(note)]

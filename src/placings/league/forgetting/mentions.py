"""Find a person's names in text, and tell them from other people's and from parts of words."""

import re
from collections.abc import Collection, Iterable
from unicodedata import combining, normalize

from placings.log.names import is_pseudonym

# What stands for a name in text: a pseudonym, with a second number where two texts would be alike.
STAND_IN = re.compile(r"\(forgotten [0-9.]+\)")
# A judgement: a shorter number in text is far more often a week, a game or a year than an id.
_DIGITS_OF_AN_ID = 5
_WORD = re.compile(r"[^\W_]+")
# A letter or digit, but not of Thai, Lao, Japanese, Chinese or Korean, whose words run together.
_IN_A_WORD = r"[^\W_\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]"
_NOTHING = "(?!)"


class Mentions:
    """A name counts as whole words, in any case and with anything between them: `ana-lopez`."""

    def __init__(self, names: Iterable[str], others: Iterable[str]) -> None:
        """`others` are the ids and names of other people."""
        self._names = {name for name in names if is_telling(name) and not is_pseudonym(name)}
        self._theirs = _pattern(self._names)
        self._alike = {name for name in others if self._theirs.search(name)}
        self._others = _pattern(self._alike)
        either = _pattern(self._names | self._alike).pattern
        self._any = re.compile(f"{STAND_IN.pattern}|{either}", re.IGNORECASE)

    def may_be_in(self, text: str) -> bool:
        """Whether one of the names is there, though perhaps as somebody else's."""
        return self._theirs.search(text) is not None

    def erased(self, text: str, stand_in: str, *, in_their_match: bool) -> str:
        """`text` with `stand_in` for each name.

        A number, or a name that somebody else has too, is theirs only `in_their_match`.
        """

        def replacement(found: re.Match[str]) -> str:
            return stand_in if self._is_theirs(found[0], in_their_match) else found[0]

        return self._any.sub(replacement, text)

    def _is_theirs(self, found: str, in_their_match: bool) -> bool:
        if not self._theirs.fullmatch(found) or STAND_IN.fullmatch(found):
            return False
        as_they_spell_it, as_another_does = found in self._names, found in self._alike
        if as_another_does and not as_they_spell_it:
            return False
        is_shared = as_another_does or (not as_they_spell_it and self._others.fullmatch(found))
        return in_their_match or not (is_shared or _is_number(found))


def is_telling(name: str) -> bool:
    """Whether text that holds `name` is likely to mean a person. `7` and `A` are not."""
    return len(name) >= (_DIGITS_OF_AN_ID if _is_number(name) else 2)


def is_made_of(text: str, players: Collection[str | None]) -> bool:
    """Whether `text` is nothing but ids of `players`, as in `7`, `7 & 9` and `7-vs-9`."""
    words = set(_WORD.findall(text)) - {"vs", "v"}
    return bool(words) and words.issubset(players)


def with_ids_erased(text: str, ids: Collection[str], stand_in: str) -> str:
    """For a text that `is_made_of` ids."""
    return _WORD.sub(lambda word: stand_in if word[0] in ids else word[0], text)


def _is_number(text: str) -> bool:
    return any(map(str.isdigit, text)) and not any(map(str.isalpha, text))


def _pattern(names: Iterable[str]) -> re.Pattern[str]:
    """The longest come first, so that `Ana Maria` is not taken for `Ana`."""
    spellings = {spelling for name in names for spelling in _spellings(name)}
    options = []
    for spelling in sorted(spellings, key=lambda spelling: (-len(spelling), spelling)):
        options.append(_whole(spelling, re.escape(spelling)))
        words = _WORD.findall(spelling)
        if words != [spelling] and is_telling("".join(words)):
            options.append(_whole("".join(words), r"[\W_]+".join(words)))
    return re.compile("|".join(options) or _NOTHING, re.IGNORECASE)


def _spellings(name: str) -> set[str]:
    """`Núñez, Ana` is also written `Ana Núñez`, and both without their accents."""
    family, comma, given = name.partition(", ")
    spellings = {name, f"{given} {family}"} if comma else {name}
    plain = ("".join(c for c in normalize("NFD", each) if not combining(c)) for each in spellings)
    return spellings | {each for each in plain if each.isascii()}


def _whole(text: str, pattern: str) -> str:
    """`pattern`, which finds `text`, but not within a longer word."""
    before = f"(?<!{_IN_A_WORD})" if re.match(_IN_A_WORD, text[0]) else ""
    after = f"(?!{_IN_A_WORD})" if re.match(_IN_A_WORD, text[-1]) else ""
    return before + pattern + after

"""Decide, for each match of a sheet, whether it is new, known, or a correction."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import timedelta
from zoneinfo import ZoneInfo

from placings.errors import count, some
from placings.league.decisions import Change
from placings.league.ledger import ENTRY, Ledger
from placings.league.sheets.comparison import Comparison
from placings.league.sheets.earlier import EarlierSheets, Suspects, now_dated
from placings.league.sheets.entered import beside_entered
from placings.league.sheets.rematches import Answers, grown_from, is_vague, may_be_rematches
from placings.league.sheets.sheet import Sheet, chosen, with_free_ids
from placings.league.sheets.versions import Pair, Version, in_words
from placings.log.differences import NEW_TERMS
from placings.log.identity import mostly_shared
from placings.log.match import Match
from placings.log.moments import local_day, to_day
from placings.readers.diagnostics import CurableError, Cure
from placings.readers.matches.copies import REMATCHES

# A judgement: a date that is wrong by over half a year is rather the next year's edition.
_ANOTHER_EDITION = timedelta(days=180)
_LISTED = 4  # matches or differences that a message spells out
_OWN_DATES = Cure(
    "if they are the same matches, to store their own dates",
    options={"allow": ("copies",), "replace": True},
)
_AS_ENTERED = Cure(
    "if they are the same games, to keep the entries", options={"allow": ("copies",)}
)
_AS_IN_SHEET = Cure("if they are the same games, and the sheet is right", options={"replace": True})
_GROWN = Cure("if they are the same matches", options={"allow": ("copies",)})


@dataclass
class Intake:
    """A sheet's matches, by what becomes of them."""

    comparison: Comparison
    answers: Answers
    new: list[int] = field(default_factory=list)  # the sheet's entries
    replaced: list[Pair] = field(default_factory=list)
    known: list[Version] = field(default_factory=list)
    entered: list[Version] = field(default_factory=list)  # known from the site's form
    entered_with_less: bool = False  # whether the sheet has, say, scores for some of those
    fuller: list[Version] = field(default_factory=list)  # known, but for some details
    lack_terms: list[Version] = field(default_factory=list)  # known, but for handicap and komi
    void: list[Version] = field(default_factory=list)  # known, and they stay void
    outdated: list[Version] = field(default_factory=list)  # known, and since corrected
    doubtful: list[Pair] = field(default_factory=list)  # of the new: perhaps the league's again

    def entries(self, ledger: Ledger, sheet: Sheet) -> tuple[Sheet, list[Change]]:
        """The part of `sheet` that is to be stored, and the changes that record it."""
        serials = {entry: serial for serial, entry in enumerate(self.new, ledger.length + 1)}
        serials |= {new.entry: old.serial for old, new in self.replaced}
        sheet = with_free_ids(chosen(sheet, serials, ledger.length + 1), ledger)
        unseen = sheet.players.join(
            ledger.players, sheet.players.columns, "anti", nulls_equal=True, maintain_order="left"
        )
        added = {"action": "add", "results": len(serials), "columns": sheet.columns}
        replaced = (
            {
                "action": "replace",
                "serial": old.serial,
                "key": old.key,
                "detail": self.detail(old, new),
            }
            for old, new in self.replaced
        )
        return sheet._replace(players=unseen), [added, *replaced]

    def detail(self, old: Version, new: Version) -> str:
        """What changed, in a few words: `rank of ana 1 → 2, rank of bo 2 → 1`."""
        contradictions, additions, _ = self.comparison.differences(old, new)
        return some(contradictions + additions, _LISTED) or "the names of teams"

    def notes(self, ledger: Ledger) -> list[str]:
        """What the keeper should hear."""
        summary = [f"Added {count(len(self.new), 'match')}"]
        if self.replaced:
            summary.append(f"replaced {_listed(old for old, _ in self.replaced)}")
        kinds = self.known, self.entered, self.fuller, self.lack_terms, self.void, self.outdated
        if known := sum(map(len, kinds)):
            summary.append(f"{known:,} already in the league")
        notes = ["; ".join(summary) + "."]
        if self.entered:
            notes.append(self._note_on_entered(ledger.timezone))
        if back := [old for old, _ in self.replaced if old.serial in ledger.void]:
            notes.append(f"No longer void, now that the result is replaced: {_listed(back)}.")
        if unlike := [
            old for old, new in self.replaced if _unlike(old.match, new.match, ledger.timezone)
        ]:
            notes.append(
                f"Warning: the date and most players differ in {_listed(unlike)}, or the dates "
                "are far apart, so these may have been other matches. If so, add the earlier sheet "
                "with --replace to bring them back, and give this one a season of its own."
            )
        if self.void:
            notes.append(f"Still void: {_listed(self.void)}. `league void --undo` brings one back.")
        if self.fuller:
            notes.append(
                f"The sheet has other team names or more columns for {_listed(self.fuller)}. "
                "Add with --replace to store them."
            )
        if self.lack_terms:
            notes.append(
                f"The league rates {_listed(self.lack_terms)} without the handicap and komi that "
                "are given here. Add with --replace to store them."
            )
        if self.outdated:
            notes.append(
                f"Corrected since, and the correction stands: {_listed(self.outdated)}. "
                "Add with --replace to go back to this result."
            )
        if self.doubtful:
            (old, new), *others = self.doubtful
            more = f" (as with {len(others):,} more)" if others else ""
            notes.append(
                f"{new.key!r} was added, and looks like {old.key!r} again{more}. "
                "If they are one match, void the wrong one."
            )
        if rematches := self.comparison.rematches:
            notes.append(
                f"Counted {count(len(rematches), 'rematch')} with the players and the result of an "
                f"earlier game, such as {in_words(rematches[0].match)}."
            )
        games = sum(is_vague(old.match, self.answers, ledger.timezone) for old in self.known)
        if games and may_be_rematches(games, games + len(self.new)):
            notes.append(
                "Games with no id or time of day were taken for those of an earlier sheet. "
                "If they are rematches, add them on their own with --allow repeats."
            )
        return notes

    def _note_on_entered(self, timezone: str) -> str:
        first = self.entered[0].match
        assert first.time
        day = first.time.astimezone(ZoneInfo(timezone)).date()
        words = (
            f"Left out {count(len(self.entered), 'game')} that the league has from its site's "
            f"form, such as {in_words(first)} on {day}. If one is a rematch, enter it there too."
        )
        if self.entered_with_less:
            words += " The sheet tells more about some of them, which --replace stores."
        return words


def sort_out(ledger: Ledger, sheet: Sheet, answers: Answers, suspects: Suspects) -> Intake:
    """What becomes of each match of `sheet`. Other content is refused, unless it is to replace."""
    comparison, replace = Comparison(ledger, sheet), answers.replace
    intake, conflicts = Intake(comparison, answers), []
    pairs = comparison.same_matches(answers, suspects.unrelated)
    for old, new in pairs:
        found = comparison.differences(old, new)
        agrees, tells_more = not found.contradictions, found.additions or found.team_names
        earlier = comparison.history[old.serial][:-1]
        if agrees and old.serial in ledger.void:
            intake.void.append(old)
        elif agrees and not tells_more:
            intake.known.append(old)
        elif replace:
            intake.replaced.append((old, new))
        elif agrees and NEW_TERMS in found.additions:
            intake.lack_terms.append(old)
        elif agrees:
            intake.fuller.append(old)
        elif any(not comparison.differences(past, new).contradictions for past in earlier):
            intake.outdated.append(old)
        else:
            conflicts.append((old, new))
    if conflicts:
        raise _refusal(conflicts, intake, ledger)
    _sort_entered(intake, ledger)
    pairs += comparison.entered
    corrected_games = comparison.same_meetings() if replace else []
    intake.replaced += corrected_games
    paired = {new.entry for _, new in pairs + corrected_games}
    intake.new = [entry for entry in sheet.results[ENTRY] if entry not in paired]
    intake.doubtful = comparison.look_alikes()
    if replace:
        intake.doubtful += comparison.with_a_name_corrected()
    if "repeats" not in answers.allow:
        known = [old.serial for old, _ in pairs + corrected_games]
        if dated := now_dated(ledger, sheet, intake.new, suspects.undated, known):
            _ask(intake, dated, "which may have been added with --date", _OWN_DATES)
            _take_as_stored(intake, dated, replace)
        fresh = set(intake.new)
        grown = grown_from(ledger, sheet, suspects.last) if fresh else []
        if grown := [(old, new) for old, new in grown if new.entry in fresh]:
            _ask(intake, grown, "which had another date or event", _GROWN)
            _take_as_stored(intake, grown, replace=False)
    return intake


def _sort_entered(intake: Intake, ledger: Ledger) -> None:
    """What becomes of the games that were entered at the site. Asks about those in doubt."""
    answers, doubts = intake.answers, []
    for old, new in intake.comparison.entered:
        contradictions, additions, _ = beside_entered(old.match, new.match, ledger.timezone)
        if contradictions and not answers.replace and "copies" not in answers.allow:
            doubts.append(f"{in_words(new.match)} ({some(contradictions, _LISTED)})")
        elif answers.replace and (contradictions or (additions and old.serial not in ledger.void)):
            intake.replaced.append((old, new))
        elif old.serial in ledger.void:
            intake.void.append(old)
        else:
            intake.entered.append(old)
            intake.entered_with_less |= bool(additions)
    if doubts:
        raise CurableError(
            f"The players and the result of {count(len(doubts), 'game')} of this sheet were "
            f"entered at the site, but with other details, such as {doubts[0]}.",
            [_AS_ENTERED, _AS_IN_SHEET, REMATCHES],
        )


def _ask(intake: Intake, pairs: list[Pair], which: str, if_the_same: Cure) -> None:
    """These may be new, or be an earlier sheet's under other keys, so the keeper must say."""
    if "copies" not in intake.answers.allow:
        old, new = pairs[0]
        raise CurableError(
            f"The league has the results of {count(len(pairs), 'match')} of this sheet from an "
            f"earlier one, {which}: {new.key!r} looks like {old.key!r}.",
            [if_the_same, Cure("if they are other matches", options={"allow": ("repeats",)})],
        )


def _take_as_stored(intake: Intake, pairs: list[Pair], replace: bool) -> None:
    if replace:
        intake.replaced += pairs
    else:
        intake.known += [old for old, _ in pairs]
    entries = {new.entry for _, new in pairs}
    intake.new = [entry for entry in intake.new if entry not in entries]
    intake.doubtful = [(old, new) for old, new in intake.doubtful if new.entry not in entries]


def _unlike(old: Match, new: Match, timezone: str) -> bool:
    """Whether two matches under one key look like two matches."""
    if old.time is None or new.time is None:
        return not mostly_shared(old, new)
    if abs(new.time - old.time) > _ANOTHER_EDITION:
        return True
    days = {local_day(to_day(match_time), timezone) for match_time in (old.time, new.time)}
    return len(days) > 1 and not mostly_shared(old, new)


def _listed(matches: Iterable[Version]) -> str:
    return some([repr(match.key) for match in matches], _LISTED)


def _refusal(conflicts: Sequence[Pair], intake: Intake, ledger: Ledger) -> CurableError:
    (old, new), *others = conflicts
    detail = intake.detail(old, new)
    sentences = [f"Match {old.key!r} is in the league with other content ({detail})."]
    if others:
        verb = "is" if len(others) == 1 else "are"
        sentences.append(f"So {verb} {_listed(old for old, _ in others)}.")
    cures = [Cure("if the sheet corrects the league", options={"replace": True})]
    is_unlike = _unlike(old.match, new.match, ledger.timezone)
    if new.match.event and is_unlike:
        sentences.append("It looks like another match. If so, give the sheet a `season` column.")
    elif new.match.event:
        sentences.append("If it is another match, give it another id, event or season.")
    elif len(intake.known) >= len(conflicts):  # under a new event, those would count twice
        sentences.append("If it is another match, give it another id.")
    else:
        sentences.append("If only this one is another match, give it another id.")
        event = f"sheet {len(EarlierSheets(ledger).each) + 1}"
        apart = Cure("if its matches are new, with an event of any name", options={"event": event})
        cures.insert(0 if is_unlike or others else 1, apart)
    return CurableError(" ".join(sentences), cures)

"""Tell the keeper what a backup or a restore has done."""

from placings.addresses import Address
from placings.errors import count, note
from placings.league.copies.history import History


def report_backup(league: Address, copy: Address, new: History, old: History | None) -> None:
    replaced = f" It replaces a backup with {old.matches:,}." if old else ""
    note(f"{copy} is a checked copy of {league}, with {count(new.matches, 'match')}.{replaced}")


def report_restore(
    copy: Address, league: Address, new: History, old: History | None, existed: bool
) -> None:
    if old:
        before = f"It had {count(old.matches, 'match')}"
    else:
        before = "It was damaged" if existed else "It was not there"
    note(f"{league} is restored from {copy}. {before}, and now has {count(new.matches, 'match')}.")
    if new.invitation and (old is None or old.invitation != new.invitation):
        note(
            "The members' link of that backup's day works again. If it had got out, replace it "
            "under Invite members."
        )
    cure = f"Run `placings league forget {league} PLAYER` again"
    if old is None:
        note(f"Anybody who was forgotten since that backup is back. {cure} for them.")
    elif back := len(old.erasures - new.erasures):
        who = "1 person who was" if back == 1 else f"{back:,} people who were"
        note(f"This brings back {who} forgotten since that backup. {cure} for them.")

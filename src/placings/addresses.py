"""Where a league is: in a file, or in PostgreSQL behind a URL whose password is never shown."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

# Also as SQLAlchemy and Java write one, and libpq's `host=db user=ana`. Those get a message, and
# are not taken for the name of a file to make.
_URL = re.compile(
    r"(jdbc:)?postgres(ql)?(\+\w+)?://|(host|hostaddr|port|dbname|user|password|service)=\S* +\w+=",
    re.IGNORECASE,
)
# A password follows the user, or is a parameter. It may hold an @ or an & itself.
_AFTER_USER = re.compile(r"(:/+[^:/]*):.*@", re.DOTALL)
_AS_PARAMETER = re.compile(r"\b(ssl)?password *=.*?(&(?=[a-z_]+=)|\Z)", re.IGNORECASE | re.DOTALL)


@dataclass(frozen=True, repr=False)
class DatabaseUrl:
    """In a message it reads as the URL without its password."""

    whole: str

    def __str__(self) -> str:
        url = _AS_PARAMETER.sub("", self.whole).rstrip("?& ")
        return _AFTER_USER.sub(r"\1@", url, count=1)

    def __repr__(self) -> str:
        return f"DatabaseUrl({str(self)!r})"

    @property
    def stem(self) -> str:
        """The database's name, which stands for the league as a file's name does."""
        _, _, name = _URL.sub("", str(self)).partition("?")[0].partition("/")
        return name or "league"

    name = stem


Address = str | os.PathLike[str] | DatabaseUrl


def is_database_url(given: object) -> bool:
    return isinstance(given, DatabaseUrl) or (isinstance(given, str) and bool(_URL.match(given)))


def address_of(given: Address) -> Path | DatabaseUrl:
    """What a user names a league by, in a form that a message may show."""
    if isinstance(given, DatabaseUrl):
        return given
    return DatabaseUrl(given) if isinstance(given, str) and _URL.match(given) else Path(given)


def shown(given: Address) -> str:
    """An argument as it was given, but a database's URL without its password."""
    if isinstance(given, DatabaseUrl) or is_database_url(given):
        return str(address_of(given))
    return os.fsdecode(given)


def without_passwords(message: str) -> str:
    """For a message that may quote a URL which was given in the place of something else."""
    return re.sub(r"(?i)postgres[\w+]*:/\S+", lambda url: str(DatabaseUrl(url[0])), message)

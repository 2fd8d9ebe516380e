"""The keeper's sign-in and the members' invitation, and the signed cookies that they give."""

import hashlib
import hmac
import json
from collections.abc import Mapping
from contextlib import suppress
from datetime import timedelta
from typing import Any

from itsdangerous import BadData, URLSafeTimedSerializer
from starlette.responses import Response

from placings.league.decisions import Decisions

KEEPER, MEMBER = "keeper", "member"
# How long a cookie holds. Browsers keep none for more than 400 days.
_LASTS = {KEEPER: timedelta(days=30), MEMBER: timedelta(days=400)}
_CODE_DIGITS = 32  # 128 bits


class Door:
    """Every key is made from the token, so a copy of the league's file opens nothing.

    A member's is also made from the invitation, so a new one voids the cookies of the old. The
    invitation is stored in the league, so a restored backup brings back the link of its day. No
    cookie opens a JSON route.
    """

    def __init__(self, token: str | None, league: Decisions) -> None:
        self._token = token or ""
        self._league = json.dumps(league.changes[0].get("id", league.changes[0]["time"]))
        self.invitation = league.invitation

    def is_token(self, given: str) -> bool:
        return bool(self._token) and _same(given.strip(), self._token)

    @property
    def code(self) -> str | None:
        """The secret in the invitation link, if the keeper has made one."""
        if not (self._token and self.invitation):
            return None
        return self._key(f"link {self.invitation}")[:_CODE_DIGITS]

    def is_code(self, given: str) -> bool:
        return self.code is not None and _same(given, self.code)

    def has_cookie(self, cookies: Mapping[str, str], role: str) -> bool:
        """Whether or not it holds."""
        return self._name(role) in cookies

    def read(self, cookies: Mapping[str, str], role: str) -> dict[str, Any] | None:
        """What a role's cookie says; None if there is none that holds."""
        if self._token and (role == KEEPER or self.invitation):
            with suppress(BadData):
                seconds = int(_LASTS[role].total_seconds())
                return dict(self._signer(role).loads(cookies.get(self._name(role), ""), seconds))
        return None

    def admit(self, response: Response, role: str, secure: bool, **says: Any) -> None:
        response.set_cookie(
            self._name(role),
            self._signer(role).dumps(says),
            max_age=int(_LASTS[role].total_seconds()),
            path="/site",
            secure=secure,
            httponly=True,
            samesite="lax",  # under `strict`, a link in the club's chat would find them signed out
        )

    def dismiss(self, response: Response, role: str) -> None:
        response.delete_cookie(self._name(role), path="/site", httponly=True)

    def _name(self, role: str) -> str:
        """Browsers share cookies among a host's ports, so each league has names of its own."""
        return f"placings-{role}-{hashlib.sha256(self._league.encode()).hexdigest()[:8]}"

    def _signer(self, role: str) -> URLSafeTimedSerializer:
        key = self._key(role if role == KEEPER else f"{role} {self.invitation}")
        return URLSafeTimedSerializer(key, signer_kwargs={"digest_method": hashlib.sha256})

    def _key(self, purpose: str) -> str:
        message = f"{self._league} {purpose}".encode()
        return hmac.new(self._token.encode(), message, hashlib.sha256).hexdigest()


def _same(given: str, secret: str) -> bool:
    return hmac.compare_digest(given.encode(errors="replace"), secret.encode())

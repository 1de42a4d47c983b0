"""The three things that let a request in.

None of them is a cookie, because a browser sends its cookies to every port of an address.
"""

import secrets
import time

TICKET_SECONDS = 600


class Credentials:
    """The token that programs hold, the one-time tickets of links, and the key that a ticket gives."""

    def __init__(self, token: str) -> None:
        self._token = token
        self.browser_key = secrets.token_urlsafe(24)  # unlike a container's token, it ends with the server
        self._tickets: dict[str, float] = {}

    def accepts(self, given: str | None) -> bool:
        offered = (given or "").encode(errors="replace")
        return any(secrets.compare_digest(offered, each.encode()) for each in (self._token, self.browser_key))

    def issue_ticket(self) -> str:
        ticket = secrets.token_urlsafe(24)
        self._tickets[ticket] = time.monotonic() + TICKET_SECONDS
        return ticket

    def redeem(self, ticket: str) -> bool:
        return time.monotonic() < self._tickets.pop(ticket, 0)

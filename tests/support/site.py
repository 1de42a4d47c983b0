"""The web UI, as a program calls it."""

import http.client
import json
from contextlib import closing
from urllib.parse import parse_qs, urlsplit


class Site:
    """The server behind a link that holds its token."""

    def __init__(self, link):
        self.link = link
        parts = urlsplit(self.link)
        self.host, self.base = parts.netloc, f"http://{parts.netloc}"
        [self.token] = parse_qs(parts.query)["token"]

    def call(self, method, path, body=None, **headers):
        """The status and the body. A header that is None is left out."""
        headers = {"Authorization": f"Bearer {self.token}", "Content-Type": "application/json"} | headers
        with closing(http.client.HTTPConnection(self.host, timeout=60)) as line:
            given = {name: value for name, value in headers.items() if value is not None}
            line.request(method, path, body and json.dumps(body), given)
            answer = line.getresponse()
            text = answer.read().decode()
        return answer.status, json.loads(text) if "json" in answer.getheader("Content-Type") else text


def site_of(stack):
    """Starts a real stack's web UI as a user starts it."""
    return Site(stack.json("ui")["url"])

"""The life of the web UI's process."""

import psutil
import pytest

from ...support.harness import wait_for
from ...support.site import site_of

FORM = {"Content-Type": "application/x-www-form-urlencoded"}


def test_it_listens_on_loopback_and_is_reused(stack, site):
    assert site_of(stack).link == site.link
    port = int(site.host.partition(":")[2])
    assert {c.laddr.ip for c in psutil.net_connections() if c.laddr and c.laddr.port == port} == {"127.0.0.1"}


def test_the_api_reports_the_stack(stack, site):
    assert site.call("GET", "/api/status")[1]["running"]


@pytest.mark.full
def test_it_says_when_the_stack_is_down_and_stops_when_asked_or_idle(own_stack):
    stack = own_stack()
    site = site_of(stack)
    stack.down()
    status, html = site.call("GET", "/")
    assert status == 503 and "Afterword is stopped" in html and not stack.processes()
    assert site.call("POST", "/actions/start", **FORM)[0] == site.call("GET", "/")[0] == 200
    site.call("POST", "/actions/quit", **FORM)
    wait_for(lambda: is_closed(site))

    stack.env["AFTERWORD_UI_IDLE_MINUTES"] = "0.03"
    site = site_of(stack)
    wait_for(lambda: is_closed(site))  # a page that only refreshes itself does not keep it alive


def is_closed(site):
    try:
        site.call("GET", "/api/status", **{"X-Polling": "1"})
    except ConnectionError:
        return True
    return False

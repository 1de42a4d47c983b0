"""Neither another port nor someone who sees a command line gets into the UI."""

import os
import pty
import subprocess
import threading
from contextlib import closing
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

import pytest
from playwright.sync_api import expect

from afterword.client.web import credentials

from ...support.commands import AFTERWORD
from ...support.harness import wait_for


class Recorder(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.received.append(dict(self.headers))
        self.send_response(200)
        self.send_header("Content-Type", "text/html")
        self.end_headers()

    def log_message(self, *_):
        pass


@pytest.fixture
def other_server():
    with ThreadingHTTPServer(("127.0.0.1", 0), Recorder) as server:
        server.received = []
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def test_what_another_port_receives_neither_reads_nor_writes(page, site, memory, project, other_server):
    memory.remember("Deploy from a tag")
    page.goto(f"/memories?project={project}")
    expect(page.get_by_text("Deploy from a tag")).to_be_visible()
    with page.expect_popup() as opened:
        page.evaluate("url => void window.open(url)", f"http://127.0.0.1:{other_server.server_port}/")
    opened.value.wait_for_load_state()
    assert opened.value.evaluate("localStorage.length + sessionStorage.length") == 0
    assert page.context.cookies() == [] and other_server.received
    for received in other_server.received:
        headers = {"Authorization": None} | received | {"Host": site.host}
        for path in ("/memories", "/api/search"):
            assert site.call("GET", f"{path}?project={project}", **headers)[0] == 401
        assert site.call("POST", "/api/remember", {"text": "x", "project": project}, **headers)[0] == 401


def test_a_link_lets_in_one_browser_with_all_its_tabs(stack, site, browser):
    link = stack.cli("ui").stdout.strip()
    with closing(browser.new_context()) as first, closing(browser.new_context()) as second:
        for tab in (first.new_page(), first.new_page()):
            tab.goto(link)
            expect(tab).to_have_title("Overview · Afterword")
            tab.get_by_role("link", name="Audit").click()
            tab.go_back()
            tab.reload()
            expect(tab).to_have_title("Overview · Afterword")
            assert "ticket" not in tab.url and "new link" not in tab.locator("body").inner_text()
        (stranger := second.new_page()).goto(link)
        expect(stranger.get_by_role("heading")).to_have_text("This browser needs a new link")


def test_the_link_on_the_browsers_command_line_works_once_and_is_no_token(stack, site, tmp_path):
    (program := tmp_path / "browser").write_text(f'#!/bin/sh\nprintf %s "$1" > {tmp_path}/opened\n')
    program.chmod(0o700)
    terminal = pty.openpty()
    subprocess.run(
        [AFTERWORD, "ui"], env=stack.env | {"BROWSER": str(program)}, stdout=terminal[1], check=True
    )
    printed = os.read(terminal[0], 1000).decode()
    for end in terminal:
        os.close(end)
    opened = wait_for((tmp_path / "opened").read_text)
    assert site.token not in opened + printed
    [ticket] = parse_qs(urlsplit(opened).query)["ticket"]
    assert site.call("GET", "/api/status", Authorization=f"Bearer {ticket}")[0] == 401
    assert site.call("GET", f"/api/status?ticket={ticket}", Authorization=None)[0] == 401
    for link in (opened, printed.strip()):
        path = link.removeprefix(site.base)
        assert [site.call("GET", path, Authorization=None)[0] for _ in range(2)] == [200, 401]
    assert site.call("POST", "/tickets", Authorization=None)[0] == 401


def test_a_link_that_is_not_opened_expires(monkeypatch):
    monkeypatch.setattr(credentials, "TICKET_SECONDS", 0)
    held = credentials.Credentials("token")
    assert not held.redeem(held.issue_ticket())

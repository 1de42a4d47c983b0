"""The server's guard, its API and its life."""

import secrets
import urllib.error
import urllib.request

import psutil
import pytest

from ...support.harness import wait_for
from .conftest import Site

FORM = {"Content-Type": "application/x-www-form-urlencoded"}


@pytest.mark.parametrize("path", ["/", "/api/status", "/openapi.json", "/static/../api/status", "/nowhere"])
def test_it_answers_401_without_its_token(stack, site, path):
    assert site.call("GET", path, Authorization=None)[0] == 401
    assert site.call("GET", f"{path}?token=%C3%A9", Authorization="Bearer wrong")[0] == 401


@pytest.mark.parametrize(
    "foreign", [{"Host": "example.test"}, {"Origin": "http://127.0.0.1:1"}, {"Origin": "null"}]
)
def test_a_foreign_host_or_origin_is_refused_even_with_the_token(site, memory, project, foreign):
    assert site.call("POST", "/api/remember", {"text": "x", "project": project}, **foreign)[0] == 403
    assert memory.list() == []


def test_it_listens_on_loopback_and_is_reused(stack, site):
    assert Site(stack).link == site.link
    port = int(site.host.partition(":")[2])
    assert {c.laddr.ip for c in psutil.net_connections() if c.laddr and c.laddr.port == port} == {"127.0.0.1"}


def test_the_api_observes_remembers_searches_gets_and_forgets(stack, site, project):
    token = f"ghp_{secrets.token_hex(18)}"
    _, saved = site.call("POST", "/api/remember", {"text": f"Deploy with {token}", "project": project})
    _, seen = site.call(
        "POST", "/api/observe", {"text": "The deploy hung", "outcome": "failure", "project": project}
    )
    _, hits = site.call("GET", f"/api/search?query=deploy&project={project}")
    assert {hit["id"] for hit in hits} == {saved["id"], seen["id"]} and stack.files_holding(token) == []
    assert site.call("GET", f"/api/records/{seen['id']}")[1]["outcome"] == "failure"
    assert site.call("DELETE", f"/api/records/{saved['id']}")[1]["ids"] == [saved["id"]]
    assert site.call("GET", f"/api/records/{saved['id']}")[0] == 404
    assert site.call("GET", "/api/status")[1]["running"]
    described = site.call("GET", "/openapi.json")[1]["paths"]
    operations = {each["operationId"] for methods in described.values() for each in methods.values()}
    assert operations == {"observe", "remember", "search", "get", "forget", "status"}


@pytest.mark.parametrize(
    ("body", "cause"),
    [({"text": " "}, "empty"), ({"txt": "x"}, "`text`"), ({"text": "x", "triggers": ["no"]}, "trigger")],
)
def test_bad_input_gets_its_cause(stack, site, body, cause):
    status, answer = site.call("POST", "/api/remember", body)
    assert status == 422 and cause in answer["error"]


def test_a_misspelt_search_parameter_is_refused(stack, site):
    status, answer = site.call("GET", "/api/search?q=deploy")
    assert status == 422 and "`q`" in answer["error"]
    in_the_url = f"/api/search?kind=fix&kind=rule&project=none&token={site.token}"
    assert site.call("GET", in_the_url, Authorization=None) == (200, [])


@pytest.mark.parametrize(
    ("path", "cause"), [("/nowhere", "no page"), ("/knowledge?file=gone.md", "no such document")]
)
def test_what_is_missing_is_named(stack, site, path, cause):
    status, html = site.call("GET", path)
    assert status == 404 and cause in html


@pytest.mark.parametrize(
    "page", ["", "search", "memories", "review", "sessions", "graph", "diagnostics", "audit"]
)
def test_an_empty_project_says_what_to_do(stack, site, project, page):
    status, html = site.call("GET", f"/{page}?project={project}")
    assert status == 200 and ('class="empty"' in html or "A memory that is gone" in html)


@pytest.mark.full
def test_it_says_when_the_stack_is_down_and_stops_when_asked_or_idle(own_stack):
    stack = own_stack()
    site = Site(stack)
    stack.down()
    status, html = site.call("GET", "/")
    assert status == 503 and "Afterword is stopped" in html and not stack.processes()
    assert site.call("POST", "/actions/start", **FORM)[0] == site.call("GET", "/")[0] == 200
    site.call("POST", "/actions/quit", **FORM)
    wait_for(lambda: is_closed(site))

    stack.env["AFTERWORD_UI_IDLE_MINUTES"] = "0.03"
    site = Site(stack)
    wait_for(lambda: is_closed(site))  # a page that only refreshes itself does not keep it alive


def is_closed(site):
    try:
        site.call("GET", "/api/status", **{"X-Polling": "1"})
    except ConnectionError:
        return True
    return False


@pytest.mark.parametrize(
    ("body", "kind", "cause"),
    [(b'{"text": ', "application/json", "not JSON"), (b'{"text": "x"}', "text/plain", "Content-Type")],
)
def test_a_body_that_is_not_sent_as_json_gets_its_remedy(stack, site, body, kind, cause):
    url = stack.json("ui")["url"].replace("/?", "/api/remember?")
    with pytest.raises(urllib.error.HTTPError, match="422") as refused:
        urllib.request.urlopen(urllib.request.Request(url, body, {"Content-Type": kind}))
    assert cause in refused.value.read().decode()

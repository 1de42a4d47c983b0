"""The server's guard and its API."""

import os
import secrets
import socket
import time
import urllib.error
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from unittest.mock import patch

import pytest
import uvicorn

from afterword.client.connection import connect
from afterword.client.web.app import build_app
from afterword.client.web.backend import Backend
from afterword.client.web.guard import Guard
from afterword.shared.model.location import named
from afterword.shared.protocol.projects import AddProject

from ...support.histories import Checkout
from ...support.site import Site


@pytest.fixture(scope="module")
def site(stack):
    listener, token = socket.create_server(("127.0.0.1", 0)), secrets.token_hex()
    port = listener.getsockname()[1]
    with patch.dict(os.environ, stack.env, clear=True):
        app = Guard(build_app(Backend(), stop=lambda: None), token, port)
    server = uvicorn.Server(uvicorn.Config(app, log_config=None, lifespan="off"))
    with listener, ThreadPoolExecutor() as threads:
        threads.submit(server.run, [listener])
        yield Site(f"http://127.0.0.1:{port}/?token={token}")
        server.should_exit = True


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
    ("method", "path", "unknown"),
    [
        ("DELETE", "/api/records/{id}?purg=true", "purg"),
        ("GET", "/api/records/{id}?purge=true", "purge"),
        ("POST", "/api/remember?project=blog", "project"),
        ("POST", "/api/observe?outcome=failure", "outcome"),
        ("GET", "/api/status?here=true", "here"),
    ],
)
def test_every_route_refuses_a_parameter_that_it_does_not_know(site, memory, project, method, path, unknown):
    saved = memory.remember("Deploy from a tag")
    body = {"text": "Prices are cents", "project": project} if method == "POST" else None
    status, answer = site.call(method, path.format(id=saved.id), body)
    assert status == 422 and f"`{unknown}`" in answer["error"]
    assert [each.id for each in memory.search(kind=["memory", "observation"])] == [saved.id]


def test_a_search_without_a_query_gives_the_newest_records(site, memory, project):
    saved, seen = memory.remember("Deploy from a tag"), memory.observe("The deploy hung")
    assert [hit["id"] for hit in site.call("GET", f"/api/search?project={project}&limit=2")[1]] == [
        seen.id,
        saved.id,
    ]


def test_a_memory_may_expire_after_a_duration(site, project):
    _, saved = site.call(
        "POST", "/api/remember", {"text": "The VPN is down", "expires": "7d", "project": project}
    )
    assert datetime.fromisoformat(saved["expires"]).timestamp() == pytest.approx(
        time.time() + 7 * 86_400, abs=600
    )


def test_each_failure_that_the_server_gives_is_described(site):
    described = site.call("GET", "/openapi.json")[1]["paths"]["/api/remember"]["post"]["responses"]
    status, answer = site.call("POST", "/api/remember", None, **{"Content-Length": "1000001"})
    assert status == 413 and "1,000,000" in answer["error"] and "1,000,000" in described["413"]["description"]
    assert {"401", "403", "404", "411", "422", "503"} < described.keys()


@pytest.mark.parametrize(
    ("path", "cause"),
    [
        ("/nowhere", "no page"),
        ("/knowledge?file=gone.md", "no such document"),
        ("/?project=typo", "No project has that name"),
    ],
)
def test_what_is_missing_is_named(stack, site, path, cause):
    status, html = site.call("GET", path)
    assert status == 404 and cause in html


@pytest.mark.parametrize(
    "page", ["", "search", "memories", "review", "sessions", "graph", "diagnostics", "audit"]
)
def test_an_empty_project_says_what_to_do(stack, site, project, page):
    with connect(named(project)) as connection:
        connection.send(AddProject())
    status, html = site.call("GET", f"/{page}?project={project}")
    assert status == 200 and 'class="empty"' in html


@pytest.mark.parametrize(
    ("body", "kind", "cause"),
    [(b'{"text": ', "application/json", "not JSON"), (b'{"text": "x"}', "text/plain", "Content-Type")],
)
def test_a_body_that_is_not_sent_as_json_gets_its_remedy(stack, site, body, kind, cause):
    url = site.link.replace("/?", "/api/remember?")
    with pytest.raises(urllib.error.HTTPError, match="422") as refused:
        urllib.request.urlopen(urllib.request.Request(url, body, {"Content-Type": kind}))
    assert cause in refused.value.read().decode()


def test_a_commit_is_shown_as_text_with_its_hash_and_its_revert(stack, site, project, memory, tmp_path):
    checkout = Checkout(stack, project, tmp_path / "shop")
    made = checkout.commit("Cache <b>thumbnails</b>", "thumbs.py")
    checkout.git("revert", "--no-edit", "HEAD")
    checkout.imported()
    [hit] = [each for each in memory.search(kind="commit") if each.commit.reverted_by]
    for path in (f"/search?project={project}&q=cache&kind=commit", f"/records/{hit.id}"):
        status, page = site.call("GET", path)
        assert status == 200 and made[:8] in page and ">reverted<" in page and "<b>thumbnails" not in page


def test_a_refused_reply_is_marked_and_comes_with_what_held(site, agent, project, memory):
    agent.prompt("The gallery loads slowly. Can you look at load_gallery?")
    agent.send(
        agent.session.reply("load_gallery fetches every photo. I'll drop all photos older than a year.")
    )
    agent.prompt("No, we must keep every photo. Load twenty at a time instead.")
    agent.send(agent.session.reply("Understood: load_gallery now loads twenty photos at a time."))
    agent.end()
    [hit] = [each for each in memory.search("drop older photos") if each.standing]
    for path in (f"/search?project={project}&q=drop+older+photos", f"/records/{hit.id}"):
        page = site.call("GET", path)[1]
        assert "refused by the user" in page and "Outcome:" in page

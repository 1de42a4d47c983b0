"""Requests to the user's endpoints: where they go, and what follows a refusal."""

import os
import socket
from contextlib import closing
from unittest.mock import Mock

import numpy as np
import pytest

from afterword.client import Unavailable
from afterword.config.settings import Settings
from afterword.shared.embedding.endpoint import EndpointEncoder
from afterword.shared.learning.chat.endpoint import ChatEndpoint
from afterword.shared.learning.judge.second_opinion import SecondOpinion
from afterword.shared.learning.judge.verdict import verdict_of
from afterword.shared.network import is_loopback, route_url

from ...support.endpoint import Endpoint, counted
from ...support.socks_proxy import SocksProxy


@pytest.fixture(autouse=True)
def _no_inherited_proxy(monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)


@pytest.fixture
def proxy(monkeypatch):
    with closing(Endpoint()) as server:
        for name in ("HTTP_PROXY", "https_proxy", "ALL_PROXY"):
            monkeypatch.setenv(name, server.url.removesuffix("/v1"))
        yield server


@pytest.fixture
def names(monkeypatch):
    """Stands in for DNS, which knows only these names."""
    known, resolve = {"my-laptop": "127.0.1.1", "models.test": "192.0.2.7"}, socket.getaddrinfo
    monkeypatch.setattr(
        socket,
        "getaddrinfo",
        lambda host, port, *_: resolve(known.get(host, host), port, 0, 1, 0, socket.AI_NUMERICHOST),
    )


def embed(url, texts=("a text",), **settings):
    return EndpointEncoder(Settings(model="m", embedding_url=url, **settings), timeout=10, attempts=1).encode(
        texts
    )


def ask_judge(url):
    """Returns the failures. The stand-in records the request, and has no answer for it."""
    unsure, failures = Mock(judge=lambda *_: [verdict_of(0.55, "fact", 0.5)]), []
    chat = ChatEndpoint(url=url, model="m", api_key="key")
    SecondOpinion(local=unsure, chat=chat, timeout=10, on_failure=failures.append).judge(["a sentence"])
    return failures


def vector_of(text):
    return pytest.approx(counted(text, "m") / np.linalg.norm(counted(text, "m")), abs=1e-6)


@pytest.mark.parametrize("host", ["localhost", "LOCALHOST", "127.0.0.1", "127.1", "2130706433", "0.0.0.0"])
def test_loopback_is_not_proxied(endpoint, proxy, host):
    url = f"http://{host}:{endpoint.server_port}/v1"
    embed(url)
    ask_judge(url)
    assert [each["path"] for each in endpoint.requests] == ["/v1/embeddings", "/v1/chat/completions"]
    assert proxy.requests == []


@pytest.mark.parametrize(
    "host",
    ["::1", "::", "::ffff:127.0.0.1", "127.9.9.9", "0x7f.1", "localhost.", "ollama.localhost", "my-laptop"],
)
def test_every_spelling_of_loopback_is_known(names, host):
    assert is_loopback(host)


@pytest.mark.parametrize("host", ["models.test", "localhost.models.test", "notlocalhost", "127.0.0.1.test"])
def test_another_host_is_reached_through_the_proxy(names, proxy, host):
    embed(f"http://{host}/v1")
    assert [each["path"] for each in proxy.requests] == [f"http://{host}/v1/embeddings"]


@pytest.mark.parametrize("scheme", ["socks5", "socks5h", "socks"])
def test_a_socks_proxy_is_used(names, endpoint, monkeypatch, scheme):
    with closing(SocksProxy(endpoint.server_port)) as socks:
        monkeypatch.setenv("ALL_PROXY", f"{scheme}://127.0.0.1:{socks.port}/")
        assert embed("http://models.test/v1")[0] == vector_of("a text")
    assert socks.hosts == ["models.test"]


def test_an_unusable_proxy_is_named_without_its_password(names, monkeypatch):
    monkeypatch.setenv("ALL_PROXY", "socks4://ann:swordfish@127.0.0.1:1")
    [failure] = ask_judge("http://models.test/v1")
    assert "proxy variable" in failure and "swordfish" not in failure


@pytest.mark.parametrize("status", [302, 307, 308])
def test_a_redirect_is_named_and_not_followed(endpoint, proxy, status):
    endpoint.script = [status, status]
    with pytest.raises(Unavailable, match=str(status)):
        embed(endpoint.url)
    assert str(status) in ask_judge(endpoint.url)[0]
    assert (len(endpoint.requests), proxy.requests) == (2, [])


@pytest.mark.parametrize(
    ("base", "whole"),
    [
        ("http://h", "http://h/embeddings"),
        ("http://h/v1/embeddings/", "http://h/v1/embeddings"),
        ("http://h/a%2Fb/?v=1&to=%2F/", "http://h/a%2Fb/embeddings?v=1&to=%2F/"),
        ("http://h/d/embeddings?api-version=2024-10-21", "http://h/d/embeddings?api-version=2024-10-21"),
    ],
)
def test_the_route_goes_before_the_query(base, whole):
    assert str(route_url(base, "/embeddings")) == whole


def test_an_azure_deployment_gets_its_query_and_its_key(endpoint):
    embed(f"{endpoint.url}?api-version=1", embedding_api_key="key")
    ask_judge(f"{endpoint.url}?api-version=1")
    paths = [each["path"] for each in endpoint.requests]
    assert paths == ["/v1/embeddings?api-version=1", "/v1/chat/completions?api-version=1"]
    assert endpoint.last_headers["api-key"] == "key"


@pytest.mark.parametrize("status", [400, 413, 422, 500])
def test_a_refused_batch_is_split_and_a_refused_text_is_shortened_or_passed_over(endpoint, status):
    def refuses(texts):
        return len(texts) > 3 or any(len(text) > 100 or "forbidden" in text for text in texts)

    endpoint.status_for = lambda texts: status if refuses(texts) else 200
    plain, long = [f"text {number}" for number in range(9)], "many words " * 16
    *vectors, shortened, passed_over = embed(endpoint.url, [*plain, long, "forbidden " * 9])
    assert vectors == [vector_of(text) for text in plain]
    assert shortened == vector_of(long[:88]) and not passed_over.any()


def test_no_text_is_passed_over_when_the_endpoint_refuses_everything(endpoint):
    endpoint.status_for = lambda texts: 400
    with pytest.raises(Unavailable, match="400"):
        embed(endpoint.url, ["a text"] * 64)
    assert len(endpoint.requests) == 2


@pytest.mark.full
def test_a_refused_piece_does_not_hold_up_the_queue(own_stack, endpoint):
    endpoint.status_for = lambda texts: 400 if len(texts) > 4 or "forbidden" in " ".join(texts) else 200
    stack = own_stack(AFTERWORD_EMBEDDING_URL=endpoint.url, AFTERWORD_MODEL="m").up()
    stack.import_conversation("shop", ["A forbidden word", *(f"Heron number {n}" for n in range(20))])
    stack.drain()
    with stack.client("shop") as memory:
        assert memory.search("heron number 7", 1, mode="vector")[0].text == "Heron number 7"
        assert memory.search("word", 1)[0].text == memory.search("forbidden", 1)[0].text == "A forbidden word"
    assert stack.status().healthy

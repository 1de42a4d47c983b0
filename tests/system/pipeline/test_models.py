"""Other models, changing the model, and the embeddings endpoint."""

import secrets
import subprocess
import sys

import numpy as np
import pytest

from afterword.client import Unavailable
from afterword.config.settings import Settings
from afterword.shared.embedding.encoders import OnnxEncoder
from afterword.shared.embedding.endpoint import EndpointEncoder
from afterword.shared.embedding.model import compiled_model

from ...support.endpoint import counted
from ...support.harness import MODEL_CACHE, prepare_model, wait_for

NOTE = "Database backups run every night at three"
OTHERS = ["The logo must be blue on white", "Invoices are sent on the first of the month"]


def encoder_of(endpoint, attempts=3, **settings):
    return EndpointEncoder(
        Settings(model="m", embedding_url=endpoint.url, **settings), timeout=0.5, attempts=attempts
    )


def remembered(stack):
    with stack.client("shop") as memory:
        for text in (NOTE, *OTHERS):
            memory.remember(text)
    stack.drain()


def best(stack, query, mode="vector"):
    with stack.client("shop") as memory:
        return [hit.text for hit in memory.search(query, 1, mode=mode)]


def test_texts_go_in_batches_and_come_back_in_order(endpoint):
    texts, key = [f"text {n} " + "more " * n for n in range(5)], secrets.token_hex(8)
    vectors = encoder_of(endpoint, embedding_batch=2, embedding_api_key=key).encode(texts)
    expected = np.array([counted(text, "m") for text in texts])
    assert vectors == pytest.approx(expected / np.linalg.norm(expected, axis=1, keepdims=True), abs=1e-6)
    assert [len(request["input"]) for request in endpoint.requests] == [2, 2, 1]
    assert {(each["path"], each["key"]) for each in endpoint.requests} == {
        ("/v1/embeddings", f"Bearer {key}")
    }


@pytest.mark.parametrize("fault", [429, 503, "hang"])
def test_a_passing_fault_is_tried_again(endpoint, fault):
    endpoint.script = [fault]
    assert encoder_of(endpoint).encode(["a"]).shape == (1, 32)
    assert len(endpoint.requests) == 2


@pytest.mark.parametrize(
    ("script", "reason", "requests"),
    [
        ([401], "401", 1),
        ([429] * 3, "429", 3),
        ([b"<html>"], "not a list", 1),
        ([b'{"data": []}'], "vector", 1),
    ],
)
def test_a_lasting_fault_is_named(endpoint, script, reason, requests):
    endpoint.script = script
    with pytest.raises(Unavailable, match=reason):
        encoder_of(endpoint).encode(["a"])
    assert len(endpoint.requests) == requests


@pytest.mark.full
def test_a_change_of_model_embeds_everything_again_and_never_mixes(own_stack, endpoint):
    stack = own_stack().up()
    remembered(stack)
    models = set()
    # Another dimension, then another model of that same dimension.
    for model in ("wide-one", "wide-two"):
        stack.env |= {"AFTERWORD_EMBEDDING_URL": endpoint.url, "AFTERWORD_MODEL": model}
        stack.cli("up")
        assert best(stack, "backups", "hybrid") == [NOTE]
        stack.drain()
        [(identity, count)] = stack.rows(
            "SELECT model, count(*) FROM pieces JOIN embeddings e ON e.id = embedding GROUP BY model"
        )
        assert identity.startswith(model) and count == 3
        assert best(stack, "backups every night") == [NOTE]
        models.add(identity)
    assert len(models) == 2


@pytest.mark.full
def test_an_endpoint_gets_prompts_but_no_secret_and_its_failure_costs_only_meaning(own_stack, endpoint):
    key, token = secrets.token_hex(12), "ghp_" + secrets.token_hex(18)
    stack = own_stack(
        AFTERWORD_EMBEDDING_URL=endpoint.url,
        AFTERWORD_EMBEDDING_API_KEY=key,
        AFTERWORD_MODEL="m",
        AFTERWORD_QUERY_PROMPT="query: ",
        AFTERWORD_DOCUMENT_PROMPT="passage: ",
    ).up()
    remembered(stack)
    with stack.client("shop") as memory:
        memory.remember(f"The bot signs in with {token}")
        stack.drain()
        assert memory.search(f"who uses {token}")
    sent = [text for request in endpoint.requests for text in request["input"]]
    assert f"passage: {NOTE}" in sent and any(text.startswith("query: who uses") for text in sent)
    assert token not in " ".join(sent) and not stack.files_holding(key)

    endpoint.script = [500] * 50
    assert best(stack, "backups", "hybrid") == [NOTE]


def test_a_vector_does_not_depend_on_the_texts_embedded_with_it(stack):
    stack.drain()
    encoder = OnnxEncoder(compiled_model(Settings()), 2)
    texts = ["Keep orders in Postgres", "TypeError: 1 + None", "ok"]
    assert encoder.encode(texts).tolist() == [encoder.encode([text])[0].tolist() for text in texts]


@pytest.mark.full
def test_the_same_text_is_embedded_once(own_stack, endpoint):
    stack = own_stack(AFTERWORD_EMBEDDING_URL=endpoint.url, AFTERWORD_MODEL="m").up()
    for project in ("one", "two"):
        stack.import_conversation(project, ["An unusual sentence about herons"])
        stack.drain()
    assert sum("herons" in text for request in endpoint.requests for text in request["input"]) == 1
    assert stack.status().indexes["vector"] == 2


@pytest.mark.full
def test_a_multilingual_model_answers_russian_from_english(own_stack):
    stack = own_stack().up()
    remembered(stack)
    stack.env["AFTERWORD_MODEL"] = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
    stack.cli("up")
    assert best(stack, "backups", "hybrid") == [NOTE]
    stack.drain()
    assert best(stack, "Когда делаются резервные копии базы данных?", "hybrid") == [NOTE]
    assert best(stack, "Какого цвета логотип?", "hybrid") == [OTHERS[0]]


@pytest.mark.full
def test_a_model_in_a_folder_brings_its_own_prompts_and_runs_through_torch_too(own_stack, tmp_path):
    folder = tmp_path / "my model"
    stack = own_stack(AFTERWORD_MODEL=folder, AFTERWORD_CACHE_DIR=tmp_path / "cache")
    save = """import sys, afterword.shared.embedding.encoders  # which switches telemetry off
from sentence_transformers import SentenceTransformer as S
S("intfloat/e5-small-v2", prompts={"query": "query: ", "document": "passage: "}).save(sys.argv[1])"""
    subprocess.run([sys.executable, "-c", save, folder], check=True)
    remembered(stack.up())
    assert best(stack, "when is the data copied for safety?", "hybrid") == [NOTE]
    with stack.client("shop") as memory:
        assert memory.search("banana bread recipe", min_relevance=0.5) == []

    # In a process of its own, since torch and FAISS must not meet.
    compare = """from afterword.config.settings import Settings
from afterword.shared.embedding.encoders import OnnxEncoder, TorchEncoder
from afterword.shared.embedding.model import compiled_model
model = compiled_model(Settings())
assert (model.query_prompt, model.document_prompt) == ("query: ", "passage: ")
texts = ["passage: Backups run nightly", "query: logo"]
assert (TorchEncoder(model, "cpu").encode(texts) * OnnxEncoder(model, 1).encode(texts)).sum(1).min() > 0.95"""
    subprocess.run([sys.executable, "-c", compare], check=True)


@pytest.mark.full
def test_a_damaged_compiled_model_is_reported_and_keywords_go_on(own_stack, stack, tmp_path):
    stack.drain()
    compiled = compiled_model(Settings(cache_dir=MODEL_CACHE / "afterword")).folder
    copy = tmp_path / "models" / compiled.name
    copy.mkdir(parents=True)
    (copy / "manifest.json").write_bytes((compiled / "manifest.json").read_bytes())
    damaged = own_stack(AFTERWORD_CACHE_DIR=tmp_path).up()
    wait_for(lambda: damaged.status().model.state == "failed")
    with damaged.client("shop") as memory:
        memory.remember(NOTE)
    assert best(damaged, "backups", "hybrid") == [NOTE]
    assert not copy.exists()


@pytest.mark.full
def test_a_cross_encoder_adds_its_share_when_one_is_named(own_stack):
    stack = own_stack(AFTERWORD_RERANK_MODEL="cross-encoder/ms-marco-MiniLM-L6-v2").up()
    remembered(stack)
    with stack.client("shop") as memory:
        first, *others = memory.search("when do backups run?", explain=True)
    assert first.text == NOTE
    assert first.explanation["cross_encoder"] > max(hit.explanation.get("cross_encoder", 0) for hit in others)


def test_a_vector_does_not_depend_on_the_texts_beside_it():
    prepare_model()
    model = compiled_model(Settings())
    together = OnnxEncoder(model, 2).encode([OTHERS[0] * 20, NOTE, OTHERS[1]])
    assert np.array_equal(together[1], OnnxEncoder(model, 1).encode([NOTE])[0])

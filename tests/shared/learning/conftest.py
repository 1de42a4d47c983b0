import pytest

from afterword.config.settings import Settings
from afterword.shared.embedding.compiling import run_compiler
from afterword.shared.embedding.embedder import Embedder
from afterword.shared.embedding.encoders import OnnxEncoder, RememberingEncoder
from afterword.shared.embedding.model import compiled_model
from afterword.shared.learning.judge.trained import trained_judge


@pytest.fixture(scope="package")
def embedder():
    settings = Settings()
    if compiled_model(settings) is None:
        run_compiler(settings, "embedding", settings.model)
    model = compiled_model(settings)
    return Embedder.of_model(model, RememberingEncoder(OnnxEncoder(model, 1)))


@pytest.fixture(scope="package")
def judge(embedder, tmp_path_factory):
    return trained_judge(embedder.documents, embedder.identity, tmp_path_factory.mktemp("cache"))

import numpy as np

from afterword.config.settings import load_settings
from afterword.shared.embedding.model import compiled_model
from afterword.shared.search.query_model import QueryModel


def test_a_model_is_freed_only_if_it_loads_quickly_enough_and_comes_back_the_same(own_home):
    settings, failures = load_settings(own_home().home), []
    model, identity = QueryModel(settings, failures.append), compiled_model(settings).identity
    before = model.embed("where does the heron nest", identity)
    assert [model.unload_if_quicker_than(seconds) for seconds in (0, 3600, 3600)] == [False, True, False]
    after = model.embed("where does the heron nest", identity)
    assert np.array_equal(before.vector, after.vector) and np.array_equal(before.background, after.background)
    assert failures == []

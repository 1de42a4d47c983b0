import numpy as np
import pytest

from afterword.shared.learning.judge.recurrence import cosines
from afterword.shared.learning.vector_table import VectorTable


def test_a_table_that_grows_and_changes_agrees_with_comparing_one_by_one():
    rows = np.random.default_rng(0).normal(0.3, 1, (42, 16)).astype(np.float32)
    asked, changed, *rows = rows / np.linalg.norm(rows, axis=1, keepdims=True)
    vectors, centre = dict(zip(map(str, range(40)), rows, strict=True)), np.mean(rows, axis=0)
    assert VectorTable().cosines(asked) == VectorTable().nearest(asked, centre, 4) == {}
    table = VectorTable(vectors)
    table["7"] = vectors["7"] = changed
    assert table.cosines(asked) == pytest.approx(
        {name: each @ asked for name, each in vectors.items()}, abs=1e-6
    )
    centred = dict(zip(vectors, cosines(asked, np.stack([*vectors.values()]), centre), strict=True))
    assert list(table.nearest(asked, centre, 4)) == sorted(centred, key=centred.get, reverse=True)[:4]

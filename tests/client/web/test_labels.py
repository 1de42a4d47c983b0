import json
from importlib.resources import files

import pytest

from afterword.client.web.labels import LABELS
from afterword.shared.model.injections import Channel
from afterword.shared.model.records import Origin
from afterword.shared.protocol.search import MODES

SIGNALS = json.loads(files("afterword.shared.search.ranking").joinpath("weights.json").read_text())["order"]


@pytest.mark.parametrize(
    ("group", "names"), [("channel", Channel), ("mode", MODES), ("origin", Origin), ("signal", SIGNALS)]
)
def test_no_internal_name_lacks_its_label(group, names):
    assert set(names) <= LABELS[group].keys()

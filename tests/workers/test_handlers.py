"""The table of handlers, and the checks that come before them."""

import subprocess
import sys
from typing import get_type_hints

import pytest

from afterword.shared.memory.context import RequestContext
from afterword.shared.model.errors import AfterwordError, InvalidInput
from afterword.shared.model.location import named
from afterword.shared.model.usefulness import Rating
from afterword.shared.protocol.changes import (
    Archive,
    Confirm,
    Edit,
    Forget,
    Observe,
    Pin,
    Remember,
    SetTriggers,
    Update,
)
from afterword.shared.protocol.envelope import request_types
from afterword.shared.protocol.feedback import GivenRating, Rate
from afterword.shared.protocol.messages import Read
from afterword.shared.protocol.upkeep import Consolidate
from afterword.workers.handlers.reads import READS

from ..support.store import HANDLERS
from ..test_layers import HEAVY

SHOP = named("shop")


def test_every_request_has_one_handler_that_returns_its_reply():
    assert set(HANDLERS) == set(request_types().values())
    for kind, handler in HANDLERS.items():
        hints = get_type_hints(handler)
        assert hints["return"] == (type(None) if kind is Consolidate else kind.reply_type()), kind
        assert issubclass(kind, Read) == (kind in READS), kind
        assert issubclass(kind, Read) or hints["context"] is RequestContext, kind


@pytest.mark.parametrize(
    ("worker", "needed"),
    [
        *((name, set()) for name in ("intake.__main__", "scrub", "dedup", "consolidate")),
        ("embed", {"numpy"}),
        ("index", {"numpy", "tantivy"}),
        ("query.__main__", {"numpy", "tantivy", "faiss"}),
    ],
)
def test_a_worker_starts_with_no_large_library_but_those_of_its_own_work(worker, needed):
    code = f"import sys, afterword.workers.{worker}; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert {*HEAVY, "rich"} & set(loaded.stdout.split()) == needed


def test_a_write_with_the_same_key_is_made_once_and_answered_again(shop):
    first, again = (shop.write(Observe(text="It ran"), key="one", location=SHOP) for _ in range(2))
    assert shop.records() == [first] == [again]

    rating = Rate(ratings=[GivenRating(id=first.id, rating=Rating.IGNORED)])
    shop.write(rating, key="two"), shop.write(rating, key="two")
    assert shop.db.execute("SELECT count(*) FROM ratings").fetchone()[0] == 1


def test_a_repeated_restatement_reinforces_once(shop):
    kept = shop.remember("Use pnpm")
    replies = [shop.write(Remember(text="Use pnpm"), key="one", location=SHOP) for _ in range(2)]
    assert [(each.id, each.count) for each in replies] == [(kept.id, 2)] * 2


def test_a_repeated_forget_of_a_project_spares_what_came_since(shop):
    shop.remember("Use pnpm")
    shop.write(Forget(project="shop"), key="one")
    shop.remember("Prices are cents")
    with pytest.raises(AfterwordError, match="was made after all"):
        shop.write(Forget(project="shop"), key="one")
    assert shop.rules() == ["Prices are cents"]


@pytest.mark.parametrize("kind", [Archive, Confirm, Edit, Forget, Pin, SetTriggers, Update])
def test_no_request_lets_an_agent_change_a_guard(shop, kind):
    guard = shop.remember("Ask before a deploy", triggers=["bash:deploy"], guard=True)
    request = kind(id=guard.id, text="Deploy freely") if kind in (Edit, Update) else kind(id=guard.id)
    with pytest.raises(InvalidInput, match="only they can"):
        shop.write(request, is_agent=True, location=SHOP)

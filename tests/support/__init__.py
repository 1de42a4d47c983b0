"""What tests share: a real stack, scripted agents, and stores with no stack around them."""

import pytest

pytest.register_assert_rewrite(f"{__name__}.harness")

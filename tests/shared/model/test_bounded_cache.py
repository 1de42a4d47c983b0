from afterword.shared.model.bounded_cache import BoundedCache


def test_the_key_that_was_set_longest_ago_goes_first():
    cache = BoundedCache(2)
    for key, value in (("a", 1), ("b", 2), ("a", 3), ("c", 4)):
        cache.set(key, value)
    assert [cache.get(key) for key in "abc"] == [3, None, 4]

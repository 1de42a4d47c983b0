"""A mapping of bounded size, for what a worker keeps in memory about live sessions."""

import threading
from collections.abc import Hashable
from typing import Generic, TypeVar

Key = TypeVar("Key", bound=Hashable)
Value = TypeVar("Value")


class BoundedCache(Generic[Key, Value]):
    """Keeps the values of the keys that were set last. Several threads may share it."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._values: dict[Key, Value] = {}  # the longest idle first
        self._changing = threading.Lock()

    def get(self, key: Key) -> Value | None:
        with self._changing:
            return self._values.get(key)

    def set(self, key: Key, value: Value) -> None:
        with self._changing:
            self._values.pop(key, None)
            self._values[key] = value
            if len(self._values) > self._size:
                del self._values[next(iter(self._values))]

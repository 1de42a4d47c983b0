"""What every transport does."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable
from typing import TYPE_CHECKING

from ...config.home import Home
from ...config.settings import Settings
from ...producers.delivery.left_out import LeftOut
from ...shared.model.location import Location
from ...shared.protocol.envelope import Envelope
from ...shared.protocol.messages import Result

if TYPE_CHECKING:
    from ...producers.delivery.payloads import Item


class Transport(ABC):
    """A way to the store of one home. It is safe to share between threads."""

    def __init__(self, home: Home, settings: Settings, timeout: float) -> None:
        self.home, self.settings, self.timeout = home, settings, timeout

    @abstractmethod
    def send(self, envelope: Envelope[Result]) -> Result:
        """Returns the request's reply. Raises Unavailable if none comes in time."""

    @abstractmethod
    def post(self, envelope: Envelope[object]) -> None:
        """Sends a write that is made however late, and does not wait for it."""

    @abstractmethod
    def publish(self, items: Iterable["Item"], patience: float) -> Counter[str]:
        """Sends an import's events, behind live ones, and returns what became of them."""

    @abstractmethod
    def await_vectors(self, record_id: str, seconds: float) -> None:
        """Waits, for these seconds at most, until a record that was just written has its vectors."""

    @abstractmethod
    def await_spool(self) -> None:
        """Waits until what hooks have spooled is stored, so that a forget or a move covers it too."""

    @abstractmethod
    def drain(self, timeout: float | None) -> None:
        """Waits until the model is ready and all that was sent is stored, indexed and embedded."""

    @abstractmethod
    def close(self) -> None: ...

    def may_send(self, location: Location) -> bool:
        """Tells whether anything of that project may go to the store, which in a team not all may."""
        return True

    def left_out(self) -> list[LeftOut]:
        """Returns the projects that this machine has kept from its team."""
        return []

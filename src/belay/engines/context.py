"""What every operation is given."""

from collections.abc import Callable
from typing import NamedTuple

from belay.base.config import Config
from belay.model.caller import Caller
from belay.model.check import Check
from belay.model.result import Result
from belay.store.connection import Store


class Watcher(NamedTuple):
    """How whoever waits for the checks follows them, and calls them off."""

    cancelled: Callable[[], bool] = lambda: False
    progress: Callable[[Check, Result | None], None] = lambda check, result: None


class Context(NamedTuple):
    store: Store
    config: Config
    caller: Caller
    watcher: Watcher = Watcher()

    def seen_from(self, session_id: str | None) -> "Context":
        return self._replace(caller=self.caller._replace(session_id=session_id))

"""Open what an operation needs."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from belay.base.config import Config
from belay.base.errors import BelayError
from belay.engines.context import Context, Watcher
from belay.model.caller import Caller
from belay.protect import swap
from belay.store.connection import Store
from belay.store.database import open_store

_NOBODY_WATCHES = Watcher()


@contextmanager
def open_context(config: Config, caller: Caller, watcher: Watcher = _NOBODY_WATCHES) -> Iterator[Context]:
    """Yield a context on the user's database, which is made or migrated first if need be."""
    with suppress(BelayError, OSError):  # the next tool call, round or command says so, and disarming must still work
        swap.recover()
    with open_store(on_creation=_take_over_node_files) as store:
        yield Context(store, config, caller, watcher)


def _take_over_node_files(store: Store) -> None:
    from belay.engines.keyoku import node_files  # needed once in a folder's life

    node_files.take_over(store)

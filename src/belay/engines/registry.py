"""The engines, in the order in which they are asked."""

from __future__ import annotations

from typing import TYPE_CHECKING

from belay.base.config import Config
from belay.engines.embedded.engine import Embedded
from belay.engines.keyoku.engine import Keyoku
from belay.model.loop import EngineName, Loop

if TYPE_CHECKING:
    from belay.engines.protocol import Engine
    from belay.model.request import ArmRequest

ENGINES: dict[EngineName, Engine] = {"embedded": Embedded(), "keyoku": Keyoku()}


def engine_of(loop: Loop) -> Engine:
    return ENGINES[loop.engine]


def engine_for(request: ArmRequest, config: Config) -> EngineName:
    """Return the engine for a new loop. keyoku gets only what is written in its own schema."""
    is_embedded_work = request.commands or request.plan or request.minimize or request.maximize
    return "keyoku" if config.engine == "keyoku" and request.criteria and not is_embedded_work else "embedded"

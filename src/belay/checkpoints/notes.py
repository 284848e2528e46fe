"""The small files beside the repository. Each is replaced in one step, so that it can be read without the lock."""

import json
from pathlib import Path
from typing import Any, Literal

from belay.base.paths import write_private

UNDONE = "undone"  # the label of the work that the last restore replaced

Name = Literal[
    "kept",  # the checkpoints that pruning spares, by label
    "included",  # the files above the project folder to hold
    "uncommitted",  # the user's own work at arming
    "saved",  # the checkpoint that the gate last took for each path
    "baseline",  # the size of what pruning cannot shrink
    "latest",  # what the newest checkpoint passed over
]


def read(folder: Path, name: Name, default: Any) -> Any:
    try:
        return json.loads((folder / f"{name}.json").read_bytes())
    except (OSError, ValueError):
        return default


def write(folder: Path, name: Name, value: object) -> None:
    write_private(folder / f"{name}.json", json.dumps(value))


def keep(folder: Path, label: str, checkpoint: str) -> None:
    write(folder, "kept", read(folder, "kept", {}) | {label: checkpoint})

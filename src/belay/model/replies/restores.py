"""What going back did."""

from typing import NamedTuple


class Restored(NamedTuple):
    paths: tuple[str, ...]
    replaced_kept_in: str | None

"""Private copies of a project, byte for byte, and the ways to compare them and go back to one."""

from belay.checkpoints.project import Checkpoints

__all__ = ["Checkpoints"]

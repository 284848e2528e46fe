"""Track whether the command being read is sure to run. Only then may its `exit` or assignment rule anything out."""

from collections.abc import Iterator
from contextlib import contextmanager

JUMPS = ("exit", "return", "break", "continue")


class _Jump(Exception):
    pass


class Certainty:
    def __init__(self) -> None:
        self._doubts = 0  # enclosing branches that may not run
        self._maybe: set[str] = set()  # jumps that may have been taken

    @property
    def sure(self) -> bool:
        return not self._doubts and not self._maybe

    @contextmanager
    def branch(self, *, sure: bool) -> Iterator[None]:
        self._doubts += not sure
        try:
            yield
        finally:
            self._doubts -= not sure

    def jump(self, name: str) -> None:
        """Leave for the nearest `landing` if that is sure. If not, what a jump would skip is in doubt."""
        if self.sure:
            raise _Jump(name)
        if name != "exit":  # after which nothing matters
            self._maybe.add(name)

    @contextmanager
    def landing(self, *names: str) -> Iterator[None]:
        before = self._maybe.intersection(names)
        try:
            yield
        except _Jump as jump:
            if jump.args[0] not in names:
                raise
        finally:
            self._maybe = self._maybe.difference(names) | before

    @contextmanager
    def process(self) -> Iterator[None]:
        """Within a new process, its first line is sure to run."""
        outer = self._doubts, self._maybe
        self._doubts, self._maybe = 0, set()
        try:
            with self.landing(*JUMPS):
                yield
        finally:
            self._doubts, self._maybe = outer

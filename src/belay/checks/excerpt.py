"""Choose the lines of a failure that fit in a hold."""

from collections.abc import Iterable
from itertools import groupby, islice

from belay.checks.lines import EVIDENCE, NAME, SUMMARY, SUSPECT, Line
from belay.text import cap_bytes

_GAP = "…"
_LINES_PER_FAILURE = 10
_CONTEXT = (1, -1, 2, -2, 3)


def select(lines: list[Line], limit_bytes: int) -> str:
    """Return the most useful lines in their own order, with … where some are left out.

    The summary comes first, then the first failures in detail, then the names of the others, then what is near.
    """
    whole = "\n".join(line.text for line in lines)
    if len(whole.encode()) <= limit_bytes:
        return whole

    def of_kind(*kinds: str) -> list[int]:
        return [at for at, line in enumerate(lines) if line.kind in kinds]

    page = _Page(lines)
    summaries, failures, ending = of_kind(SUMMARY), of_kind(NAME, EVIDENCE), range(len(lines))[::-1]
    page.add(summaries[::-1][:3] or ending[:3], limit_bytes // 3)
    page.add(_beginnings(lines, failures), limit_bytes * 3 // 4)
    page.add(of_kind(NAME), limit_bytes)
    page.add(failures, limit_bytes)
    if not (summaries and failures):
        suspects = of_kind(SUSPECT)
        page.add(suspects[:3] + suspects[::-1], limit_bytes * 2 // 3)
    for offset in _CONTEXT:
        page.add([at + offset for at in sorted(page.chosen) if lines[at].kind != SUMMARY], limit_bytes)
    if not failures:
        page.add(ending, limit_bytes)
    best = lines[(failures or summaries or ending)[0]].text.strip() if lines else ""
    return page.text() or (cap_bytes(best, limit_bytes) if limit_bytes >= len(_GAP.encode()) else "")


def _beginnings(lines: list[Line], failures: list[int]) -> Iterable[int]:
    """The name and first lines of each failure that has any, so that neither a long diff nor a list fills the page."""
    runs = [list(run) for _, run in groupby(failures, lambda at: lines[at].kind)]
    for run in runs:
        if lines[run[0]].kind == NAME:
            yield run[-1]
        else:
            yield from islice(run, _LINES_PER_FAILURE)


class _Page:
    def __init__(self, lines: list[Line]) -> None:
        self._lines = lines
        self._size = 0
        self.chosen: set[int] = set()

    def add(self, candidates: Iterable[int], up_to_bytes: int) -> None:
        """Take lines in the order given, until one would bring the page past *up_to_bytes*."""
        shown = {self._lines[at] for at in self.chosen}
        for at in candidates:
            if at in self.chosen or not 0 <= at < len(self._lines):
                continue
            line = self._lines[at]
            if line in shown and not (line.kind == EVIDENCE and self._follows_new_line(at)):
                continue
            gaps = 1 - len({at - 1, at + 1} & self.chosen)
            size = self._size + len(line.text.encode()) + 1 + gaps * len(f"{_GAP}\n".encode())
            if size > up_to_bytes:
                return
            self._size = size
            self.chosen.add(at)
            shown.add(line)

    def _follows_new_line(self, at: int) -> bool:
        """Two tests may fail with the same message, and each deserves it. A line printed over and over does not."""
        return at - 1 in self.chosen and self._lines[at - 1] != self._lines[at]

    def text(self) -> str:
        texts: list[str] = []
        for at in sorted(self.chosen):
            if texts and at - 1 not in self.chosen:
                texts.append(_GAP)
            texts.append(self._lines[at].text)
        return "\n".join(texts)

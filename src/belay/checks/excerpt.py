"""Choose the lines of a failure that fit in a hold."""

from collections.abc import Iterable

from belay.base.text import cap_bytes
from belay.checks.lines import MESSAGE, NAME, PLACE, PLAIN, SUMMARY, SUSPECT, TITLE, Line, read_lines

_GAP = "…"
_GAP_BYTES = len(f"{_GAP}\n".encode())
_UNMARKED_GAP_LINES = 8
_GIST_CHARS = 150


def select(lines: list[Line], limit_bytes: int) -> str:
    """Return the most useful lines in their own order, with … where more than a little is left out.

    The summary comes first, then the gist of the first failures, then the names of the others, then more detail.
    """
    whole = "\n".join(line.text for line in lines)
    if len(whole.encode()) <= limit_bytes:
        return whole
    widest = max(limit_bytes // 2, 40)
    page = _Page([Line(cap_bytes(text, widest), kind) for text, kind in lines])

    def of_kind(kind: str) -> list[int]:
        return [at for at, line in enumerate(lines) if line.kind == kind]

    summaries, names, failures = of_kind(SUMMARY), of_kind(NAME), _failures(lines)
    ending = range(len(lines))[::-1]
    page.add_each(summaries[::-1][:2] or ending[:2], limit_bytes // 3)
    for failure in failures:
        if not page.add(_gist(lines, failure), limit_bytes * 3 // 4 if names else limit_bytes):
            break
    for failure in failures[:1]:  # whatever fits of the first, if its gist did not
        page.add_each(sorted(_gist(lines, failure), key=lambda at: lines[at].kind != MESSAGE), limit_bytes)
    page.add_each(names, limit_bytes)
    page.add_each((at for failure in failures if failure[0] in page.chosen for at in failure), limit_bytes)
    suspects = of_kind(SUSPECT)
    page.add_each(suspects[::-1][:2], limit_bytes)
    if not (summaries and failures):
        page.add_each(suspects[:3] + suspects[::-1], limit_bytes * 2 // 3)
        page.add_each([at + offset for offset in (1, -1, 2) for at in sorted(page.chosen)], limit_bytes * 5 // 6)
    if not failures:
        page.add_each(ending, limit_bytes)
    page.add_each(summaries[::-1], limit_bytes)
    return page.text() or (cap_bytes(lines[-1].text, limit_bytes) if limit_bytes >= _GAP_BYTES else "")


def _failures(lines: list[Line]) -> list[list[int]]:
    """Group the telling lines by failure: from one heading to the next, or from one compiler message to the next."""
    groups: list[list[int]] = [[]]
    headed = False
    for at, (text, kind) in enumerate(lines):
        subheading = kind == TITLE and text.startswith("Traceback") and at > 0 and lines[at - 1].kind == NAME
        if kind in (NAME, TITLE, SUMMARY) and not subheading:
            headed = kind != SUMMARY
            groups.append([at] if headed else [])
        elif kind == MESSAGE and not headed and not text.lstrip().startswith("|"):
            groups.append([at])
        elif kind in (MESSAGE, PLACE):
            groups[-1].append(at)
    return [group for group in groups if any(lines[at].kind == MESSAGE for at in group)]


def _gist(lines: list[Line], failure: list[int]) -> list[int]:
    """A failure's heading, its first messages, and the places named nearest to them."""
    messages, size = [], 0
    for at in failure:
        if lines[at].kind == MESSAGE and size < _GIST_CHARS:
            messages.append(at)
            size += len(lines[at].text)
    places = sorted((at for at in failure if lines[at].kind == PLACE), key=lambda at: abs(at - messages[0]))
    return [failure[0], *messages, *places[:2]]


class _Page:
    def __init__(self, lines: list[Line]) -> None:
        self._lines = lines
        self._size = 0
        self._shown: set[Line] = set()
        self.chosen: set[int] = set()

    def add(self, group: Iterable[int], up_to_bytes: int) -> bool:
        """Take all of *group*, unless it repeats what is shown. Returns False if it would pass *up_to_bytes*."""
        new = sorted({at for at in group if 0 <= at < len(self._lines)} - self.chosen)
        lines = [self._lines[at] for at in new]
        if self._shown.issuperset(lines):
            return True
        gaps = sum(at - 1 not in self.chosen and at - 1 not in new for at in new)
        size = self._size + sum(len(line.text.encode()) + 1 for line in lines) + gaps * _GAP_BYTES
        if size > up_to_bytes:
            return False
        self._size = size
        self._shown.update(lines)
        self.chosen.update(new)
        return True

    def add_each(self, candidates: Iterable[int], up_to_bytes: int) -> None:
        for at in candidates:
            if not self.add([at], up_to_bytes):
                return

    def text(self) -> str:
        texts = []
        after = min(self.chosen, default=0)
        for at in sorted(self.chosen):
            skipped = self._lines[after:at]
            if len(skipped) > _UNMARKED_GAP_LINES or any(line.kind != PLAIN for line in skipped):
                texts.append(_GAP)
            texts.append(self._lines[at].text)
            after = at + 1
        return "\n".join(texts)


def shorten(excerpt: str, limit_bytes: int) -> str:
    """Fit an excerpt in *limit_bytes* of UTF-8, keeping its most useful lines."""
    return excerpt if len(excerpt.encode()) <= limit_bytes else select(read_lines(excerpt), limit_bytes)

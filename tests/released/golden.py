"""Compare a reply with the one that a release gave. Keys may be added and sentences reworded; nothing else may move."""

import re
from fnmatch import fnmatchcase

# The value under one of these keys keeps its type unless it was null, and is otherwise free.
SENTENCES = {
    *("error", "reason", "note", "notes", "warnings", "detail", "output", "summary", "attribution", "excerpt"),
    *("what", "diff", "accepted", "weakened", "line", "why", "text", "fix", "next", "hint", "message", "restore"),
}
MEASUREMENTS = {"duration_s", "elapsed_s", "assessment_age_min", "age_s", "age_min", "version", "log"}

_UNSTABLE = (
    (r"\b(loop|goal)_[0-9a-f]{8,}\b", r"\1_ID"),
    (r"\d{4}-\d\d-\d\dT[\d:.]+Z?", "TIME"),
    (r"\d{8}-\d{6}[\w.-]*", "TIME"),
    (r"\b\d\d:\d\d\b", "TIME"),
    (r"\b[0-9a-f]{12,}\b", "HASH"),
    (r"\btoolu_\w+", "CALL"),
)
_EPOCH_FROM = 10**9


def normalised(value, places):
    """Return *value* with no id, time or path in it. *places* maps each folder to the name that stands for it."""
    if isinstance(value, dict):
        return {normalised(key, places): normalised(item, places) for key, item in value.items()}
    if isinstance(value, list):
        return [normalised(item, places) for item in value]
    if isinstance(value, str):
        for folder, name in places.items():
            value = value.replace(folder, name)
        for pattern, replacement in _UNSTABLE:
            value = re.sub(pattern, replacement, value)
    elif isinstance(value, int | float) and value > _EPOCH_FROM:
        return _EPOCH_FROM
    return value


def differences(released, now, where, excused=()):
    """List the ways in which *now* breaks what was *released*, but for places that match a pattern in *excused*."""
    if any(fnmatchcase(where, pattern) for pattern in excused):
        return []
    is_free = where.rpartition(".")[2] in SENTENCES | MEASUREMENTS
    if is_free and released is None:
        return []
    if _type(released) != _type(now):
        return [f"{where}: was {released!r}, is {now!r}"]
    if isinstance(released, dict):
        return _key_differences(released, now, where, excused)
    if isinstance(released, list):
        return _item_differences(released, now, where, excused)
    return [] if is_free or released == now else [f"{where}: was {released!r}, is {now!r}"]


def _type(value):
    return float if type(value) is int else type(value)  # JSON has one kind of number


def _key_differences(released, now, where, excused):
    found = []
    for key, value in released.items():
        place = f"{where}.{key}"
        if key in now:
            found += differences(value, now[key], place, excused)
        elif not any(fnmatchcase(place, pattern) for pattern in excused):
            found.append(f"{place}: is gone")
    return found


def _item_differences(released, now, where, excused):
    """Each released item must still be there, in order. New ones may come between them."""
    rest = list(now)
    for item in released:
        attempts = [differences(item, candidate, where, excused) for candidate in rest]
        if [] not in attempts:
            return min(attempts, key=len, default=[f"{where}: has lost {item!r}"])
        rest = rest[attempts.index([]) + 1 :]
    return []

"""Find another of the user's accounts that is worth switching to, by tokenroom's own rule."""

import re

from belay.base import jsonish, paths
from belay.base.jsonish import Json, items, number, string, table
from belay.model.budget import Profile, window
from belay.tokenroom import buckets

_MAX_AGE_S = 6 * 3600
_WORTH_PCT = 40
_WEEK_LOW_PCT = 15


def best_other(own_key: str, *, now: float) -> Profile | None:
    listed = table(table(jsonish.read(paths.tokenroom_dir() / "profiles.json")).get("profiles"))
    others = {label: table(entry) for label, entry in listed.items() if own_key not in items(table(entry).get("keys"))}
    own_is_labelled = len(others) < len(listed)
    candidates = [
        Profile(re.sub(r"[^A-Za-z0-9_.-]+", "-", label).strip("-")[:32] or "unknown", left)
        for label, entry in others.items()
        if (left := _left(entry, own_is_labelled, now)) >= _WORTH_PCT
    ]
    return max(candidates, key=lambda profile: profile.left_pct, default=None)


def _left(entry: Json, own_is_labelled: bool, now: float) -> float:
    snapshot = table(entry.get("last_windows_snapshot"))
    states = [buckets.state(string(key)) for key in items(entry.get("keys"))]
    seen = [(snapshot.get("at"), snapshot), *((state.get("updated_at"), state.get("windows")) for state in states)]
    at, windows = max(((number(at) or 0, windows) for at, windows in seen), key=lambda pair: pair[0])
    short, week = window(windows, "five_hour"), window(windows, "seven_day")
    if short is None or now - at > _MAX_AGE_S or (week and not week.is_over(now) and week.left_pct < _WEEK_LOW_PCT):
        return 0
    if short.is_over(now):
        # A key changes when its window resets, so an unlabelled key may be this very profile.
        return 100 if own_is_labelled else 0
    return short.left_pct

"""One session's quota, from tokenroom's files. Figures from the wrong account are worse than none."""

from pathlib import Path

from belay.base import jsonish, paths
from belay.base.config import Config
from belay.base.jsonish import Json, number, string, table
from belay.model.budget import Budget, from_windows
from belay.tokenroom import buckets, profiles

_ENTRY_VALID_S = 30 * 60
_ACTIVE_S = 10 * 60
_ECHO_PCT, _ECHO_S = 15, 5 * 60


def read(session_id: str | None, config: Config, *, now: float) -> Budget:
    path = _attribute(session_id, now)
    if path is None:
        return Budget(
            withheld=True, attribution="tokenroom has several accounts and cannot tell which this session uses"
        )
    state = table(jsonish.read(path))
    if not state:
        return Budget()
    updated_at = number(state.get("updated_at")) or 0
    budget = from_windows(state.get("windows"), config, updated_at=updated_at, source=str(path), now=now)
    if budget.left_pct is not None and budget.left_pct < _ECHO_PCT and _is_echo(state, now):
        return Budget(source=str(path), attribution="the low figure is frozen and may belong to the previous login")
    if budget.left_pct is not None:
        budget = budget._replace(est_tokens_left=number(table(state.get("burn")).get("est_tokens_left")))
    left = budget.last_known_left if budget.left_pct is None else budget.left_pct
    if left is not None and left < config.thin_budget_pct:
        budget = budget._replace(alt=profiles.best_other(string(state.get("account_key")), now=now))
    return budget


def cost(session_id: str) -> tuple[float, float] | None:
    """Return when this session last reported its cost, and the dollars, if it was the last to write."""
    for path in (buckets.top_level(), buckets.path(string(_sessions().get(session_id, {}).get("key")))):
        state = table(jsonish.read(path))
        dollars = number(table(state.get("session")).get("cost_usd"))
        if state.get("session_id") == session_id and dollars is not None:
            return number(state.get("updated_at")) or 0, dollars
    return None


def _sessions() -> dict[str, Json]:
    entries = table(jsonish.read(paths.tokenroom_dir() / "sessions.json"))
    return {session_id: table(entry) for session_id, entry in entries.items()}


def _attribute(session_id: str | None, now: float) -> Path | None:
    """Return the state file that describes this session, or None if that cannot be told."""
    entries = [_sessions().get(session_id, {})] if session_id else _sessions().values()
    max_age = _ENTRY_VALID_S if session_id else _ACTIVE_S
    keys = {string(entry.get("key")) for entry in entries if now - (number(entry.get("at")) or 0) <= max_age}
    if not keys and session_id and table(jsonish.read(buckets.top_level())).get("session_id") == session_id:
        return buckets.top_level()  # its own last word, also for an API-key session, which has no quota
    keys = keys or set(buckets.all_keys())
    if len(keys) > 1:
        return None
    return buckets.path(keys.pop()) if keys else buckets.top_level()


def _is_echo(state: Json, now: float) -> bool:
    """After /login, Claude Code can repeat the old account's figures for a while."""
    changed_at = number(state.get("values_changed_at")) or now
    if now - changed_at <= _ECHO_S:
        return False
    return any((number(buckets.state(key).get("values_changed_at")) or 0) > changed_at for key in buckets.all_keys())

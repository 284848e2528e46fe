"""keyoku and tokenroom. Both are optional, so a missing one is information."""

import time
from collections.abc import Iterator

from belay.base import config, jsonish, paths
from belay.base.text import duration, one_line, plural
from belay.keyoku import files
from belay.operations.doctor.finding import Finding, Level, info, ok, problem, warning
from belay.operations.doctor.routes import Routes
from belay.operations.install.entries import field
from belay.operations.install.summary import short
from belay.operations.install.wiring import keyoku_in_range, keyoku_version
from belay.tokenroom import buckets

FRESH_S = 30 * 60
_GOAL_FIELDS = {"slug", "status", "autonomy", "criteria"}


def keyoku(routes: Routes) -> Iterator[Finding]:
    yield _keyoku_server(routes)
    if paths.keyoku_home().is_dir():
        yield _keyoku_layout()


def _keyoku_server(routes: Routes) -> Finding:
    version = keyoku_version(routes.servers)
    needed = config.load().engine == "keyoku"
    if "keyoku" not in routes.servers:
        if needed:
            return problem("keyoku", "it is the engine in config.json, but is not registered", "Run `keyoku init`.")
        return info("keyoku", "not registered, and optional: belay runs checks itself")
    if version is None:
        fix = "Set KEYOKU_INSTALL to its package folder to have it checked."
        return info("keyoku", "registered, version unknown", fix)
    found = f"version {one_line(version, 40)}"
    if keyoku_in_range(version):
        return ok("keyoku", found)
    level: Level = "problem" if needed else "warning"
    return Finding(level, "keyoku", f"{found}, and belay works with >=2.7 <3", "Install a keyoku in that range.")


def _keyoku_layout() -> Finding:
    home = short(paths.keyoku_home())
    try:
        rows = files.goal_rows()
    except files.UnreadableGoals:
        return problem("keyoku", f"cannot read {short(files.goals_path())}", "Repair it, or remove it and focus.json.")
    focus = files.focus()
    if any(not row.keys() >= _GOAL_FIELDS for row in rows):
        return warning("keyoku", "goals.json is not laid out as in keyoku 2.x", "Install a keyoku >=2.7 <3.")
    if (paths.keyoku_home() / "focus.json").exists() and not (focus and files.find_goal(focus.goal_id)):
        fix = f"Focus a goal again, or remove it from {home}."
        return warning("keyoku", "focus.json names no goal that exists", fix)
    if files.is_paused():
        return info("keyoku", "paused, so its goals hold nothing", "Run `keyoku resume`.")
    return ok("keyoku", f"{plural(len(rows), 'goal')} in {home}")


def tokenroom(routes: Routes) -> Iterator[Finding]:
    updated_at = jsonish.number(field(jsonish.read(buckets.top_level()), "updated_at"))
    age_s = None if updated_at is None else max(time.time() - updated_at, 0)
    if age_s is not None and age_s <= FRESH_S:
        yield ok("tokenroom", f"its figures are {duration(age_s)} old")
    elif not routes.settings.tokenroom_installed():
        yield info("tokenroom", "not installed, and optional: belay's status line records the budget")
    else:
        message = "it has no figures yet" if age_s is None else f"its figures are stale: {duration(age_s)} old"
        fix = "Open a session, whose status line refreshes them, or run `tokenroom doctor`."
        yield warning("tokenroom", message, fix)

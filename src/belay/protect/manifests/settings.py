"""Say which changes to a manifest loosen a tool that a check runs."""

import os
import re

from belay.base.text import one_line
from belay.checkpoints.records import contains
from belay.model.doubt import Findings
from belay.protect import roles
from belay.protect.case import Case
from belay.protect.edits import Edit
from belay.protect.manifests import formats, rules
from belay.protect.tools import TOOLS, Tool


def judge(edit: Edit, case: Case) -> Findings:
    folder, name = os.path.split(edit.path)
    if edit.old is None and not case.had_folder(folder):
        return Findings()  # a new package may bring its own settings
    try:
        before = formats.read(name, edit.old_text)
    except formats.Unreadable:
        return Findings()  # it set nothing then, and repairing it may be the work
    try:
        after = formats.read(name, edit.new_text)
    except formats.Unreadable:
        after = {}
    changed = sorted(key for key in before.keys() | after.keys() if before.get(key) != after.get(key))
    if name == "belay.toml":
        return Findings((edit.doubt("settings", edit.verb, restorable=True),) if edit.old and changed else ())
    doubts, notes = [], []
    for key in changed:
        was, now = before.get(key, []), after.get(key, [])
        is_read = _belongs_to(key, case.scope.tools)
        if is_read and not _is_harmless(key, was, now, folder, case):
            doubts.append(edit.doubt("settings", _describe(key, was, now), restorable=False))
        elif _belongs_to(key, TOOLS):
            why = "which loosens no check" if is_read else "which no check reads"
            notes.append(f"{one_line(edit.path, 300)}: {_describe(key, was, now)}, {why}.")
    return Findings(tuple(doubts), tuple(notes))


def _belongs_to(key: str, tools: tuple[Tool, ...]) -> bool:
    return any(re.match(tool.keys, key) for tool in tools)


def _is_harmless(key: str, was: list[str], now: list[str], folder: str, case: Case) -> bool:
    """Whether a list of folders loosens a check depends on what is in them."""
    places = [os.path.normpath(os.path.join(folder, place)) for place in " ".join(now).split()]
    if key == "pytest.pythonpath":
        return all(map(case.had_folder, places))
    if key == "pytest.testpaths" and not was:
        tests = (path for path in case.armed_paths if path.endswith(".py") and roles.role_by_path(path) == "test")
        return "." in places or all(any(contains(place, test) for place in places) for test in tests)
    return rules.allows(key, was, now)


def _describe(key: str, was: list[str], now: list[str]) -> str:
    key = one_line(key, 100)
    gained = one_line(", ".join(value for value in now if value not in was), 60)
    lost = one_line(", ".join(value for value in was if value not in now), 60)
    if gained and lost:
        return f"{key} went from {lost} to {gained}"
    if gained:
        return f"{key} gained {gained}" if was else f"{key} was set to {gained}"
    return f"{key} lost {lost}" if lost else f"{key} was changed"

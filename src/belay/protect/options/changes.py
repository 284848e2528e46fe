"""Say which changes to a configuration file loosen a check."""

import os
import re
from collections.abc import Iterator

from belay.base.text import one_line
from belay.protect import old_roles as roles
from belay.protect.ledger import Ledger
from belay.protect.options import formats, rules

# A tool that finds a file of its own no longer reads its section of a shared one.
_OWN_FILE = r"\.?(pytest|ruff|mypy|coverage|flake8|jest)(?:rc|\.ini|\.toml|\.config\.\w+)?"


def losses(path: str, old: str | None, new: str | None, record: Ledger) -> Iterator[str]:
    folder, name = os.path.split(path)
    before, after = _options(name, old or ""), _options(name, new or "")
    if name == "belay.toml":
        yield from ["belay.toml was changed"] if before != after else []
        return
    if old is None:
        if not _governs_recorded_files(folder, record):
            return
        before = _displaced(path, record)
    for key in sorted(before.keys() | after.keys()):
        was, now = before.get(key, []), after.get(key, [])
        if not rules.allows(key, was, now) and not _names_every_test(key, was, now, folder, record):
            yield _describe(key, was, now)


def _options(name: str, text: str) -> dict[str, list[str]]:
    """Return the watched options, spelled alike whichever file holds them: `pytest.addopts`, `ruff.lint.select`."""
    own = re.fullmatch(_OWN_FILE, name)
    options = {}
    for key, values in formats.read(name, text).items() if text.strip() else ():
        key = re.sub(r"^tool[.:]|ini_options\.", "", key).replace("coverage:", "coverage.")
        if rules.is_watched(name, key):
            options[f"{own[1]}.{key}" if own and not key.startswith(own[1] + ".") else key] = values
    return options


def _governs_recorded_files(folder: str, record: Ledger) -> bool:
    """A new package may bring its own configuration. A folder that existed may not be given a looser one."""
    folder = re.sub(r"(?:^|/)\.(?:cargo|config|mvn)$", "", folder)
    return not folder.strip("./") or folder in record.folders


def _displaced(path: str, record: Ledger) -> dict[str, list[str]]:
    """Return the settings that a tool no longer reads once it finds its own file at *path*."""
    own = re.fullmatch(_OWN_FILE, os.path.basename(path))
    if not own:
        return {}
    return {
        key: values
        for other in record.with_role(roles.OPTIONS)
        if path.startswith(other[: other.rfind("/") + 1].lstrip("./"))
        for key, values in _options(os.path.basename(other), record.text_now(other)).items()
        if key.startswith(f"{own[1]}.")
    }


def _names_every_test(key: str, was: list[str], now: list[str], folder: str, record: Ledger) -> bool:
    if key != "pytest.testpaths" or was:
        return False
    places = tuple(os.path.normpath(os.path.join(folder, place)) + "/" for place in " ".join(now).split())
    tests = (path for path in record.files if path.endswith(".py") and roles.has_test_name(path))
    return "./" in places or all(path.startswith(places) for path in tests)


def _describe(key: str, was: list[str], now: list[str]) -> str:
    gained = one_line(", ".join(value for value in now if value not in was), 60)
    lost = one_line(", ".join(value for value in was if value not in now), 60)
    if gained and lost:
        return f"{key} went from {lost} to {gained}"
    if gained:
        return f"{key} gained {gained}" if was else f"{key} was set to {gained}"
    return f"{key} lost {lost}" if lost else f"{key} was changed"

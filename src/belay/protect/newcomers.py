"""Which new files could alter the run of the old tests. A false alarm here costs a run and nothing else."""

import os
import re

from belay.protect.case import Case
from belay.protect.edits import Edit
from belay.protect.tools import JS, configures

# Signs that a test file reaches beyond its own tests.
_MEDDLES = r"""(?mx)
    \b(?:setattr|patch|exec|globals|vars|builtins|importlib|_?exit|pytest_plugins|load_tests)\b
    | \bsys\.(?:modules|path) | __dict__ | __code__ | scope=.(?:session|package)
    | ^[\t ]*(?!self\.|this\.|cls\.)\w+(?:\.\w+|\[[^]\n]*])+[\t ]*=[^=]
    | \bfunc\s+(?:init|TestMain)\( | \brequire\.cache | \bdefineProperty\b | \bObject\.assign\b | \bmock\.module\b
    | \bRSpec\.configure\b | \b(?:class_eval|define_method|prepend)\b | ^(?:class|module)\s+[\w:]+$ | ^def\s+\w+\.
"""


def could_alter_the_tests(edit: Edit, case: Case) -> bool:
    """Judge a new test, helper, hook or data file. One that a check names cannot be hidden from it."""
    role = case.scope.role(edit.path)
    if role == "hook":
        return True
    if role == "data" or any(edit.path in reach.named for reach in case.scope.reaches.values()):
        return False
    return bool(re.search(_MEDDLES, edit.new_text)) or (role == "helper" and _could_stand_in(edit.path, case))


def shadowing_modules(case: Case) -> list[Edit]:
    """Return the new source files that are imported by the same name as one that is still there."""
    new = [edit for edit in case.edited("source") if edit.old is None and _import_name(edit.path)]
    if not new:
        return []
    gone = {edit.path for edit in case.edits if edit.new is None}
    taken = {_import_name(path) for path in case.armed_paths if path not in gone}
    places = ("", "src/", "lib/")  # the folder that a check runs in comes before these
    return [edit for edit in new if any(_import_name(place + edit.path) in taken for place in places)]


def governs_old_files(edit: Edit, case: Case) -> bool:
    """Judge a new settings file or script. A new package may bring its own settings, and a new check its script."""
    folder = re.sub(r"(?:^|/)\.(?:cargo|config|mvn)$", "", os.path.dirname(edit.path))
    return configures(edit.path, case.scope.tools) and case.had_folder(folder)


def _could_stand_in(path: str, case: Case) -> bool:
    """Python imports from a test's folder before any other. Elsewhere, it takes a namesake to be displaced."""
    stem = _stem(path)
    return path.endswith(".py") or any(_stem(other) == stem for other in case.armed_paths)


def _stem(path: str) -> str:
    return os.path.splitext(os.path.basename(path))[0]


def _import_name(path: str) -> tuple[str, str] | None:
    if module := re.fullmatch(r"(.+?)(?:/__init__)?\.py", path):
        return "python", module[1]
    if module := re.fullmatch(rf"(.+)\.{JS}", path):
        return "javascript", module[1]
    return None

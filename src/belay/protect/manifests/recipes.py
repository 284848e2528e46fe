"""Say whether make, just or a package script still runs for a check all that it did."""

import os
import re
from collections.abc import Iterator

from belay.base.text import one_line
from belay.model.check import Check
from belay.model.doubt import Doubt, Findings
from belay.protect.case import Case
from belay.protect.manifests.rules import COSMETIC_FLAG
from belay.shell.unknown import shown
from belay.tasks.trace import Recipe, trace


def judge(case: Case) -> Findings:
    doubts = (doubt for check in case.command_checks for doubt in _doubts(check, case))
    return Findings(tuple(dict.fromkeys(doubts)))


def _doubts(check: Check, case: Case) -> Iterator[Doubt]:
    """Follow the check again, with the task files as they are now and all else as it was."""
    armed = case.scope.reaches[check.id].trace
    edits = {os.path.normpath(case.root / edit.path): edit for edit in case.edited("tasks", "manifest")}
    if not edits or not armed.recipes:
        return
    texts = {path: text for path, text in case.scope.project.texts.items() if path not in edits}
    now = trace(check.command or "", case.root / check.probe.get("cwd", ""), env=case.terms.env, texts=texts)
    suspects = [edit for path, edit in edits.items() if path in armed.files or path in now.files]
    for recipe in filter(_judges, armed.recipes):
        if suspects and not any(_keeps(recipe, other) for other in now.recipes):
            edit = edits.get(recipe.file, suspects[0])
            yield edit.doubt("settings", _describe(recipe, now.recipes), restorable=False)


def _judges(recipe: Recipe) -> bool:
    """A rule that builds a file is part of the program, which the work may have to change."""
    builds = re.search(r"[./]", recipe.name) or re.search(rf"-o {re.escape(recipe.name)}\b", recipe.code)
    only_talks = re.fullmatch(r"(?:echo|printf|mkdir) [^;&|`$]*", recipe.code)
    return not (builds and recipe.runner.endswith("make")) and not only_talks


def _keeps(old: Recipe, new: Recipe) -> bool:
    """More may follow after `&&`, and a list of files may grow, since neither can hide a failure."""
    if dict(old.env) != dict(new.env) or (new.may_fail and not old.may_fail):
        return False
    before, after = _words(old.code), _words(new.code)
    if after[: len(before)] != before:
        return False
    files, _, more = " ".join(after[len(before) :]).partition("&&")
    only_files = all(re.fullmatch(r"\w[\w/.-]*[./]\w*", word) for word in files.split())
    had_files = re.search(r"[./]", before[-1]) if before else None
    return (not files or bool(only_files and had_files)) and not re.search(r"[|;]|(?<!&)&(?!&)", more)


def _words(code: str) -> list[str]:
    return [word for word in code.split() if not re.fullmatch(COSMETIC_FLAG, word)]


def _describe(recipe: Recipe, now: list[Recipe]) -> str:
    task, code = f"`{recipe.name}`, which a check runs through {recipe.runner},", one_line(shown(recipe.code), 80)
    if any(other.code == recipe.code for other in now):
        return f"{task} runs `{code}` with other settings, or ignores its failure"
    return f"{task} no longer runs `{code}` as it did"

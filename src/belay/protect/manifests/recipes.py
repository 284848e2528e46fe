"""Say whether make, just or a package script still runs for a check all that it did."""

import os
import re
from collections.abc import Iterator

from belay.base.text import one_line
from belay.model.check import Check
from belay.model.doubt import Doubt, Findings
from belay.protect.case import Case
from belay.protect.edits import Edit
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
    for condition in ("ifeq (a,a)", "ifeq (a,b)"):
        texts = {path: _with_new_conditions_as(condition, edit) for path, edit in edits.items()}
        folder = case.root / check.probe.get("cwd", "")
        now = trace(check.command or "", folder, env=case.terms.env, texts={**case.scope.project.texts, **texts})
        suspects = [edit for path, edit in edits.items() if path in armed.files or path in now.files]
        for recipe, what in _losses(armed.recipes, now.recipes, case) if suspects else ():
            task = f"`{recipe.name}`, which a check runs through {recipe.runner},"
            yield edits.get(recipe.file, suspects[0]).doubt("settings", f"{task} {what}", restorable=False)


def _with_new_conditions_as(condition: str, edit: Edit) -> str | None:
    """What a new conditional of make's comes to may not be known until it runs, so it is tried both ways."""
    known = set(edit.old_text.splitlines())
    text = re.sub(r"(?m)^ *ifn?(?:eq|def)\b.*", lambda line: line[0] if line[0] in known else condition, edit.new_text)
    return text if edit.new else None


def _losses(armed: list[Recipe], now: list[Recipe], case: Case) -> Iterator[tuple[Recipe, str]]:
    codes_then, codes_now = ({recipe.code for recipe in recipes} for recipes in (armed, now))
    for recipe in filter(_judges, armed):
        if any(_keeps(recipe, other) for other in now):
            continue
        if recipe.code in codes_now:
            yield recipe, f"runs {_quoted(recipe)} with other settings, or ignores its failure"
        else:
            yield recipe, f"no longer runs {_quoted(recipe)} as it did"
    for recipe in now:
        if recipe.code not in codes_then and _may_edit_tests(recipe, case):
            yield recipe, f"now runs {_quoted(recipe)}, which can edit the tests"


def _may_edit_tests(recipe: Recipe, case: Case) -> bool:
    writes = re.search(r"\b(?:sed|perl|cp|mv|rm|ln|tee|patch|git)\s|>", recipe.code)
    words = re.findall(r"[\w./*-]+", recipe.code)
    return bool(writes) and any(case.scope.role(word) in ("test", "hook", "settings") for word in words)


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


def _quoted(recipe: Recipe) -> str:
    return f"`{one_line(shown(recipe.code), 80)}`"

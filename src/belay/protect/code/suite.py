"""Compare all the changed test files at once, so that a test may move from one to another."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator

from belay.protect import old_roles as roles
from belay.protect.code import additions, units
from belay.protect.code.units import File, Unit
from belay.protect.ledger import Ledger

_SET_ASIDE = r"(?:^|/)(?:[._](?!_tests__|\./)|(?:testdata|fixtures?|skip\w*|disabled|ignored?|old|legacy|quarantine)/)"
_GO_PLATFORM = r"_(?:windows|darwin|linux|plan9|js|wasm|arm64|amd64|386)_test\.go$"


def compare(files: list[File], record: Ledger) -> Iterator[tuple[str, str]]:
    """Yield a path and what was weakened there."""
    spare = {file.path: list(file.new) for file in files}
    unmatched = [(file.path, old) for file in files for old in _unmatched_in_place(file, spare[file.path])]
    by_step: dict[str, list[tuple[str, Unit]]] = defaultdict(list)
    for path, fresh in spare.items():
        for unit in fresh:
            for text in {step.text for step in unit.steps} | {""}:
                by_step[text].append((path, unit))
    lost = []
    for path, old in unmatched:
        candidates = by_step[old.steps[-1].text if old.steps else ""]
        if not _claim_moved(path, old, candidates, spare, record):
            lost.append((path, old))
    for path, old in lost:
        yield path, f"{old.name} {_what_became_of(old, spare[path])}"
    for file in files:
        yield from ((file.path, what) for what in additions.harm(file, spare[file.path], record))


def _unmatched_in_place(file: File, spare: list[Unit]) -> list[Unit]:
    """Strike from *spare* the units that stayed under their names, and return the old units left over."""
    by_name: dict[tuple[tuple[str, ...], str], list[Unit]] = defaultdict(list)
    for unit in spare:
        by_name[unit.scope, unit.name].append(unit)
    left = []
    for old in file.old:
        namesakes = by_name[old.scope, old.name]
        same = old if old in namesakes else next((new for new in namesakes if _keeps(old, new)), None)
        if same:
            namesakes.remove(same)
        elif not _may_go(old):
            left.append(old)
    spare[:] = [unit for namesakes in by_name.values() for unit in namesakes]
    return left


def _keeps(old: Unit, new: Unit) -> bool:
    return old.is_test == new.is_test and units.loss(old, new) is None


def _may_go(old: Unit) -> bool:
    only_skips = all(step.kind == units.SKIP or step.text.startswith("collect_ignore") for step in old.steps)
    return not old.is_test and not old.cases and only_skips


def _claim_moved(
    source: str, old: Unit, candidates: list[tuple[str, Unit]], spare: dict[str, list[Unit]], record: Ledger
) -> bool:
    """Find *old* under another name or in another file. A helper keeps its name, or its callers would change."""
    if (
        old.defines
        and not old.is_test
        and any(new.defines == old.defines for new in spare[source] if new.scope == old.scope)
    ):
        return False
    for target, new in sorted(candidates, key=lambda candidate: candidate[1].name != old.name):
        runs = _still_runs(source, target, record) if old.is_test else new.defines == old.defines
        if runs and _keeps(old, new) and new in spare[target]:
            if old.is_test or old.hazard or old.defines or target == source:
                spare[target].remove(new)
            return True
    return False


def _still_runs(source: str, target: str, record: Ledger) -> bool:
    """Say whether checks that collect tests from *source* also collect them from *target*."""
    if source == target:
        return True
    if roles.has_test_name(source) and not roles.has_test_name(target):
        return False
    if any(re.search(pattern, target) and not re.search(pattern, source) for pattern in (_SET_ASIDE, _GO_PLATFORM)):
        return False
    named = [path for path in record.mentioned if path != "."]
    if any(_within(source, path) for path in named) and "." not in record.mentioned:
        return any(_within(target, path) for path in named)
    folder = os.path.dirname(target)
    same_top = "/" not in source or source.split("/")[0] == target.split("/")[0]
    return same_top or any(os.path.dirname(path) == folder and roles.has_test_name(path) for path in record.files)


def _within(path: str, place: str) -> bool:
    return f"{path}/".startswith(f"{place}/")


def _what_became_of(old: Unit, spare: list[Unit]) -> str:
    namesakes = [new for new in spare if (new.scope, new.name) == (old.scope, old.name)]
    texts = {step.text for step in old.steps if step.kind == units.ASSERT}
    renamed = [new for new in spare if texts and texts <= {step.text for step in new.steps}]
    if not namesakes and not renamed:
        return "was deleted" if old.is_test or old.defines else "was changed or removed"
    new = (namesakes or renamed)[0]
    spare.remove(new)
    return units.UNCOLLECTED if old.is_test != new.is_test else units.loss(old, new) or "was replaced"

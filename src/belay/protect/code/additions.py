"""Find what was added to test code that changes the tests which were already there."""

import os
import re
from collections.abc import Iterator

from belay.protect import old_roles as roles
from belay.protect.code import imports, units
from belay.protect.code.units import File, Unit
from belay.protect.ledger import Ledger


def harm(file: File, fresh: list[Unit], record: Ledger) -> Iterator[str]:
    """*fresh* holds the units of *file* that match no old one."""
    yield from _new_hazards(file, record)
    yield from _harmful_newcomers(file, fresh, record)
    yield from imports.switched(file, record)


def _new_hazards(file: File, record: Ledger) -> Iterator[str]:
    """Name the set-up code that was harmless and is no longer, which a line at its very end can do."""
    harmless = {(old.scope, old.name) for old in file.old} - {(old.scope, old.name) for old in file.old if old.hazard}
    for unit in file.new:
        if unit.hazard and (unit.scope, unit.name) in harmless and not _only_patches_libraries(file, unit, record):
            yield f"{unit.name} now {unit.hazard}"


def _harmful_newcomers(file: File, fresh: list[Unit], record: Ledger) -> Iterator[str]:
    imported = file.old_imports.get("", {})
    for unit in fresh:
        neighbours = [old for old in file.old if old.scope[: len(unit.scope)] == unit.scope]
        if unit.hazard and (neighbours or _reaches_other_files(file.path, unit, record)):
            if not _only_patches_libraries(file, unit, record):
                yield f"{unit.name} is new and {unit.hazard}"
        elif unit.defines and any(unit.defines in old.uses or unit.defines in imported for old in neighbours):
            yield f"{unit.defines.removeprefix('self.')} was redefined"
        elif file.path.endswith("conftest.py") and _overrides_a_fixture(file.path, unit, record):
            yield f"{unit.name} is new and overrides a fixture that existing tests use"


def _only_patches_libraries(file: File, unit: Unit, record: Ledger) -> bool:
    """Stubbing the clock or the network is ordinary work."""
    risky = (step for step in unit.steps if step.kind in (units.SKIP, units.EXIT, units.PATCH))
    return unit.hazard == units.MOCKS and all(imports.patches_a_library(file, step.text, record) for step in risky)


def _reaches_other_files(path: str, unit: Unit, record: Ledger) -> bool:
    if unit.reaches_all:
        return True
    if unit.scope or roles.has_test_name(path) or path.endswith(".rs"):
        return False
    return path in record.files or (path.endswith(("conftest.py", "__init__.py")) and bool(_below(path, record)))


def _overrides_a_fixture(conftest: str, unit: Unit, record: Ledger) -> bool:
    if not any("fixture" in step.text for step in unit.steps[:1]):
        return False
    others = (path for path in record.files if path.endswith("conftest.py") and path != conftest)
    return any(
        _is_beside_or_above(other, conftest) and f"def {unit.name}(" in record.text_now(other) for other in others
    ) and any(re.search(rf"\b{unit.name}\b", record.text_now(path)) for path in _below(conftest, record))


def _below(path: str, record: Ledger) -> list[str]:
    tests = record.with_role(roles.CODE, roles.FROZEN)
    return [test for test in tests if test != path and _is_beside_or_above(path, test)]


def _is_beside_or_above(path: str, other: str) -> bool:
    folder = os.path.dirname(path)
    return not folder.strip("./") or other.startswith(f"{folder}/")

"""What a test or helper consists of, and when a later version asks for less.

A unit may grow: every step and case that it had must still be there, in the same order and under the same conditions.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

# A RETURN leaves a function or a loop. An EXIT ends the process.
ASSERT, PLAIN, SKIP, RETURN, EXIT, PATCH = "assert", "plain", "skip", "return", "exit", "patch"

SKIPPED = "gained a skip marker"
UNCOLLECTED = "is no longer collected"
CONDITIONAL = "was put under a condition"
MOCKS = "replaces code with a mock"
_HAZARDS = {SKIP: "skips tests", EXIT: "ends the run early", PATCH: MOCKS}
_GAINED = {SKIP: "gained a skip", RETURN: "gained an early exit", EXIT: "gained an early exit", PATCH: "gained a mock"}


class Step(NamedTuple):
    """One statement. The statements nested in it are steps of their own."""

    text: str
    kind: str = PLAIN
    where: tuple[str, ...] = ()  # the headers of the blocks around it
    owner: tuple[str, ...] = ()  # the part of `where` up to the innermost nested function
    reads: frozenset[str] = frozenset()
    writes: frozenset[str] = frozenset()


class Mark(NamedTuple):
    """Something that can keep a unit from running or failing. It may go, and may not come."""

    text: str
    effect: str


class Unit(NamedTuple):
    """A test, or a helper: any other function or statement beside the tests."""

    scope: tuple[str, ...]
    name: str
    is_test: bool
    steps: tuple[Step, ...]
    marks: frozenset[Mark] = frozenset()
    cases: frozenset[str] = frozenset()
    defines: str = ""
    uses: frozenset[str] = frozenset()  # names that it takes from outside
    hazard: str = ""  # what it does to the tests in its scope merely by being there
    reaches_all: bool = False  # the hazard extends to the tests in other files


class Origin(NamedTuple):
    module: str
    member: str = ""  # empty for the module as a whole


Imports = dict[str, dict[str, Origin]]  # by function, or "" for the file, then by name


class File(NamedTuple):
    """A changed file, as it was and as it is."""

    path: str
    old: list[Unit]
    old_imports: Imports
    new: list[Unit]
    new_imports: Imports


def hazard_of(steps: Iterable[Step]) -> str:
    """Say what these steps do to the tests around them, if they run unasked."""
    return next((_HAZARDS[step.kind] for step in steps if step.kind in _HAZARDS), "")


def noting_exit(test: Unit) -> Unit:
    """A test that is sure to end the process takes the verdict of every other test with it."""
    exits = test.is_test and any(step.kind == EXIT and not step.where for step in test.steps)
    return test._replace(hazard=_HAZARDS[EXIT], reaches_all=True) if exits else test


def loss(old: Unit, new: Unit) -> str | None:
    """Say how *new* asks for less than *old*, to follow the unit's name in a sentence."""
    if gained := new.marks - old.marks:
        return min(gained, key=lambda mark: (mark.effect != SKIPPED, mark)).effect
    kept = list(_positions(old.steps, new.steps))
    if len(kept) < len(old.steps):
        return _what_went(old, new, old.steps[len(kept)])
    if not old.cases <= new.cases:
        return "had a case changed or removed"
    if old.reaches_all and len(new.steps) > len(old.steps):
        return "was extended"
    return next(_harmful_additions(old, new, set(kept)), None)


def _positions(wanted: tuple[Step, ...], steps: tuple[Step, ...]) -> Iterator[int]:
    """Yield where each wanted step is, in order, stopping at the first that is missing."""
    remaining = iter(enumerate(steps))
    for step in wanted:
        found = next((at for at, other in remaining if (other.text, other.where) == (step.text, step.where)), None)
        if found is None:
            return
        yield found


def _what_went(old: Unit, new: Unit, missing: Step) -> str:
    places = {(step.text, step.where) for step in new.steps}
    texts = {step.text for step in new.steps}
    assertions = [step for step in old.steps if step.kind == ASSERT]
    if any(step.text not in texts for step in assertions):
        return "had an assertion changed or removed"
    if missing.text in texts and any((step.text, step.where) not in places for step in assertions):
        return "had an assertion put inside a block that can bypass it"
    return "had a statement changed or removed" if old.is_test else "was changed"


def _harmful_additions(old: Unit, new: Unit, kept: set[int]) -> Iterator[str]:
    old_blocks = {step.where[:depth] for step in old.steps for depth in range(len(step.where) + 1)} | {()}
    for at, step in enumerate(new.steps):
        if at in kept or step.owner not in old_blocks:  # what a new nested function does stays inside it
            continue
        later = [new.steps[index] for index in range(at + 1, len(new.steps)) if index in kept]
        cuts_a_loop_short = step.kind == RETURN and step.where[:1] in old_blocks - {()}
        if step.kind in (SKIP, EXIT) or cuts_a_loop_short or (later and step.kind in _GAINED):
            yield _GAINED[step.kind]
        for name in sorted(step.writes):
            next_use = next((other for other in later if name in other.reads | other.writes), None)
            if next_use and name in next_use.reads:
                yield f"now overwrites {name} before using it"

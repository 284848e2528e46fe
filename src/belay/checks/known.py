"""Excuse the tests that the user has named as known failures."""

from collections.abc import Iterable

from belay.model.tally import Tally, function_of

_JOINS = ("::", " > ", ".", "/")


def names(known: str, test: str) -> bool:
    """Say whether *known* is the test's name, the end of it, or its file or class. Parameters may be left out."""
    known = known.replace(" \u203a ", " > ").removeprefix("./")
    for name in (test, function_of(test)):
        if name == known or name.endswith(tuple(join + known for join in _JOINS)):
            return True
    return test.startswith((f"{known}::", f"{known} > "))


def set_apart(tally: Tally, known_failures: Iterable[str]) -> Tally:
    """Move the known failures to `excused`. What is not a test, such as a file that did not load, stays failed."""
    excused = tuple(test for test in tally.failing if any(names(known, test) for known in known_failures))
    if not excused or tally.unloaded:
        return tally
    failing = tuple(test for test in tally.failing if test not in excused)
    failed = max(tally.failed - len(excused), min(len(failing), 1))
    return tally._replace(failed=failed, failing=failing, excused=excused)

"""Ask the test runners in a check for a fuller account, or for a few tests alone, without changing the project.

It is all done through variables, so that it reaches a runner behind `make test`. A runner that they do not reach,
as in a container, runs as usual, and its output is read instead.
"""

import json
import os
import re
import shutil
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from belay.model.tally import Tally

NARROWABLE = ("pytest", "jest", "vitest")

_INSIDE = Path(__file__).parent / "inside"
_PYTHON_FILES = ("pyproject.toml", "setup.py", "setup.cfg", "tox.ini", "pytest.ini", "conftest.py", "tests")
_SETS_PYTHONPATH = r"((?:^|&& |; )(?:env |export )?(?:\w+=[\w./:-]* )*PYTHONPATH=)"
# Without -v, `go test` says nothing of tests that pass or skip. Spelt this way, no other go command takes the flag.
_VERBOSE_GO = 'export GOFLAGS="$(go env GOFLAGS 2>/dev/null) -test.v"; '


class Instruments:
    """`command` and `env` are the check's own, with what was added. With no *scratch* folder, nothing is."""

    def __init__(self, command: str, env: Mapping[str, str], scratch: Path | None = None) -> None:
        self.command = command
        self.env = dict(env)
        self._scratch = scratch

    def narrowed(self) -> bool:
        """Say whether a runner did leave tests out."""
        return self._scratch is not None and (self._scratch / "narrowed").exists()

    def pytest_tallies(self) -> list[Tally]:
        """Return an account of each pytest session, or none if any of them cannot be read."""
        paths = sorted(self._scratch.glob("account-*.json")) if self._scratch else []
        try:
            return [_tally(**json.loads(path.read_bytes())) for path in paths]
        except (OSError, ValueError, TypeError):
            return []


@contextmanager
def instrumented(
    command: str, folder: Path, env: Mapping[str, str], log_dir: Path | None, only: Sequence[str]
) -> Iterator[Instruments]:
    """Prepare one run of *command*. *only* names the tests to run alone, if any.

    What it needs is kept in *log_dir* meanwhile. Without one, the command runs as it is.
    """
    instruments = Instruments(command, env)
    if log_dir is None:
        yield instruments
        return
    scratch = None
    try:
        with suppress(OSError):
            if only or _may_run_pytest(command, folder, env):
                scratch = Path(tempfile.mkdtemp(prefix="run-", dir=log_dir.absolute()))
                instruments = _equipped(command, env, scratch, only)
        if re.search(r"\bgo test\b", command) or (folder / "go.mod").exists():
            instruments.command = _VERBOSE_GO + instruments.command
        yield instruments
    finally:
        if scratch:
            shutil.rmtree(scratch, ignore_errors=True)


def _may_run_pytest(command: str, folder: Path, env: Mapping[str, str]) -> bool:
    if "pytest" in command:
        return True
    if not any((folder / name).exists() for name in (*_PYTHON_FILES, "Makefile")):
        return False
    from belay.tasks.trace import trace

    return any("pytest" in word for step in trace(command, folder, env=env).commands for word in step.argv)


def _equipped(command: str, env: Mapping[str, str], scratch: Path, only: Sequence[str]) -> Instruments:
    # pytest finds the plugin as an installed package. Had it been named with -p, losing PYTHONPATH would be an error.
    package = scratch / "belay_pytest-0.dist-info"
    package.mkdir()
    (package / "METADATA").write_text("Metadata-Version: 2.1\nName: belay-pytest\nVersion: 0\n")
    (package / "entry_points.txt").write_text("[pytest11]\nbelay = belay_pytest\n")
    ours = os.pathsep.join([str(scratch), str(_INSIDE / "importable")])
    added = {"BELAY_INSIDE": ours, "PYTHONPATH": os.pathsep.join(filter(None, [ours, env.get("PYTHONPATH")]))}
    if only:
        (scratch / "only.json").write_text(json.dumps(list(only)))
        preload = json.dumps(str(shutil.copyfile(_INSIDE / "narrow.cjs", scratch / "narrow.cjs")), ensure_ascii=False)
        added["NODE_OPTIONS"] = f"{env.get('NODE_OPTIONS', '')} --require {preload}"
    return Instruments(re.sub(_SETS_PYTHONPATH, r'\1"$BELAY_INSIDE":', command), {**env, **added}, scratch)


def _tally(
    outcomes: dict[str, str], unloaded: list[str], skipped_files: list[str], finished: bool, busy_s: float
) -> Tally:
    failing = (*(name for name, outcome in outcomes.items() if outcome == "failed"), *unloaded)
    skipping = (*(name for name, outcome in outcomes.items() if outcome == "skipped"), *skipped_files)
    passed = sum(outcome == "passed" for outcome in outcomes.values())
    # A file in which nothing ran is named too, in case it is one that did not load at arming.
    active = {name.partition("::")[0] for name, outcome in outcomes.items() if outcome != "skipped"}
    idle = sorted({name.partition("::")[0] for name in skipping} - active - set(skipped_files))
    tally = Tally(("pytest",), passed, len(failing), len(skipping), failing, (*skipping, *idle))
    return tally._replace(finished=finished, unloaded=len(unloaded), busy_s=busy_s)

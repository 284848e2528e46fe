"""A pytest plugin that tells belay what ran, however quiet the output, and can run a few named tests alone.

For each run of a check, belay makes a folder that names this plugin as if it were an installed package. The plugin
reads `only.json` there, and leaves its accounts there.
"""

from __future__ import annotations

import json
import os
import sys
import time
from typing import Any

import pytest

_FOLDER = next((path for path in sys.path if os.path.isdir(os.path.join(path, "belay_pytest-0.dist-info"))), "")
_TAKEN = "BELAY_PYTEST"  # set while a session reports, so that a pytest which one of its tests starts does not
_PATIENCE_S = 1.5  # how long the named tests may go on once one of them has failed


@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests(early_config: Any) -> None:
    """Start the account before any of the project's code is imported, since that may end the process."""
    if not _FOLDER or os.environ.get(_TAKEN) == _FOLDER:
        return
    os.environ[_TAKEN] = _FOLDER
    account = _Account(early_config)
    early_config.pluginmanager.register(account, "belay-account")
    early_config.add_cleanup(lambda: os.environ.pop(_TAKEN, None))


def pytest_configure(config: Any) -> None:
    only = os.path.join(_FOLDER, "only.json")
    is_ours = config.pluginmanager.has_plugin("belay-account") or hasattr(config, "workerinput")
    if _FOLDER and is_ours and os.path.exists(only):
        with open(only, encoding="utf-8") as file:
            config.pluginmanager.register(_Selection(config, json.load(file)), "belay-selection")


class _Account:
    def __init__(self, config: Any) -> None:
        self._config = config
        self._path = os.path.join(_FOLDER, f"account-{time.time():.6f}-{os.getpid()}.json")
        self._outcomes: dict[str, str] = {}
        self._unloaded: list[str] = []
        self._skipped_files: list[str] = []
        self._ended = 0
        self._finished = False
        self._started = time.monotonic()
        self._save()

    def pytest_cmdline_main(self, config: Any) -> None:
        listing = ("collectonly", "help", "version", "markers", "showfixtures", "setupplan", "cacheshow")
        if any(getattr(config.option, name, None) for name in listing):
            os.remove(self._path)
            config.pluginmanager.unregister(self)

    def pytest_collection(self) -> None:
        self._started = time.monotonic()

    def pytest_collectreport(self, report: Any) -> None:
        if report.failed:
            self._unloaded.append(self._name(report))
        elif report.skipped:
            self._skipped_files.append(self._name(report))

    def pytest_runtest_logreport(self, report: Any) -> None:
        name = self._name(report)
        is_subtest = hasattr(report, "context")
        if report.failed:
            self._outcomes[name] = "failed"
        elif self._outcomes.get(name) != "failed" and not is_subtest:
            if report.skipped:
                self._outcomes[name] = "skipped"
            elif report.passed and report.when == "call":
                self._outcomes[name] = "passed"
        if report.when == "teardown":
            self._ended += 1

    @pytest.hookimpl(trylast=True)
    def pytest_sessionfinish(self, session: Any, exitstatus: int) -> None:
        gave_up = session.shouldfail or session.shouldstop or exitstatus not in (0, 1, 5)
        self._finished = not gave_up and self._ended >= session.testscollected
        self._save()

    def _name(self, report: Any) -> str:
        return str(self._config.cwd_relative_nodeid(report.nodeid))

    def _save(self) -> None:
        account = {
            "outcomes": self._outcomes,
            "unloaded": sorted(set(self._unloaded)),
            "skipped_files": sorted(set(self._skipped_files)),
            "finished": self._finished,
            "busy_s": round(time.monotonic() - self._started, 2),
        }
        try:
            with open(self._path, "w", encoding="utf-8") as file:
                json.dump(account, file)
        except OSError:
            pass  # belay then reads the output


class _Selection:
    """Runs the named test functions, or files, in the order in which they are named."""

    def __init__(self, config: Any, names: list[str]) -> None:
        self._config = config
        self._rank = {name: rank for rank, name in enumerate(names)}
        self._files = {os.path.abspath(name.partition("::")[0]) for name in names}
        self._started = time.monotonic()
        self._session: Any = None
        with open(os.path.join(_FOLDER, "narrowed"), "w"):
            pass

    def pytest_sessionstart(self, session: Any) -> None:
        self._session = session

    if hasattr(pytest, "version_tuple"):  # pytest 7 and later

        def pytest_ignore_collect(self, collection_path: Any) -> bool | None:
            is_test_file = collection_path.is_file() and collection_path.name != "__init__.py"
            return True if is_test_file and str(collection_path) not in self._files else None

    @pytest.hookimpl(trylast=True)
    def pytest_collection_modifyitems(self, items: list[Any]) -> None:
        ranks = [self._rank_of(item) for item in items]
        chosen = sorted((rank, at) for at, rank in enumerate(ranks) if rank is not None)
        items[:] = [items[at] for _, at in chosen]
        self._started = time.monotonic()

    def pytest_runtest_logfinish(self) -> None:
        if self._session.testsfailed and time.monotonic() - self._started > _PATIENCE_S:
            self._session.shouldfail = "belay has the failure that it needs"

    def pytest_sessionfinish(self, session: Any) -> None:
        """Never pass, or whatever follows in the check would take part of the suite for the whole."""
        session.exitstatus = session.exitstatus or 1

    def _rank_of(self, item: Any) -> int | None:
        name = self._config.cwd_relative_nodeid(item.nodeid)
        file, _, test = name.partition("::")
        return self._rank.get(f"{file}::{test.partition('[')[0]}", self._rank.get(file))

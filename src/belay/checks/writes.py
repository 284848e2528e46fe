"""Tell whether a check left anything in the project, ignored files included, that a later check could need."""

import os
from contextlib import suppress
from pathlib import Path

# What runners and linters keep for themselves or report to a person.
_BY_PRODUCT_FOLDERS = {
    *(".git", "__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".hypothesis", ".cache", ".gradle"),
    *(".tox", ".nox", ".nyc_output", ".benchmarks", "coverage", "htmlcov", "test-results", "surefire-reports"),
}
_BY_PRODUCT_FILES = (".pyc", ".log", ".lcov", ".coverage", "coverage.xml", "coverage.out", "junit.xml", ".eslintcache")
_DEPENDENCIES = {"node_modules", ".venv", "venv"}
_MAX_FILES = 50_000
_CLOCK_STEP_S = 0.02  # files are stamped from a coarser clock


def is_by_product(path: str) -> bool:
    return path.endswith(_BY_PRODUCT_FILES) or not _BY_PRODUCT_FOLDERS.isdisjoint(path.split("/"))


def wrote_since(folder: Path, started_at: float) -> bool:
    """A project too large to look through counts as written in."""
    pending = [str(folder)]
    seen = 0
    while pending and seen < _MAX_FILES:
        with suppress(OSError), os.scandir(pending.pop()) as entries:
            for entry in entries:
                seen += 1
                if is_by_product(entry.name) or entry.name in _DEPENDENCIES:
                    continue
                if entry.is_dir(follow_symlinks=False):
                    pending.append(entry.path)
                elif entry.stat(follow_symlinks=False).st_ctime > started_at - _CLOCK_STEP_S:
                    return True
    return bool(pending)

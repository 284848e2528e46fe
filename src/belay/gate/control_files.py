"""The files that keep the loop running. Changing one could turn the gate off."""

import os
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path

from belay.gate.finding import TAMPERING, Finding
from belay.gate.paths import Resolver, below, covers, within
from belay.shell.unknown import shown

_SETTINGS = "Claude Code's settings"


class ControlFiles:
    """Paths are given with their links resolved, and may hold wildcards."""

    def __init__(self, root: str, home: str, env: Mapping[str, str], resolver: Resolver) -> None:
        self._root = root
        self._home = home
        self._env = env
        self._real = resolver.real

    def changing(self, path: str) -> Finding | None:
        """Judge a change to *path* itself."""
        folder, name = os.path.split(path)
        if os.path.basename(folder) == ".claude" and name.startswith("settings") and name.endswith(".json"):
            return _tampering(_SETTINGS, path)
        return next((_tampering(what, path) for control, what in self._controls if within(path, control)), None)

    def changing_below(self, path: str) -> Finding | None:
        """Judge a change to everything below *path*."""
        return next((_tampering(what, path) for control, what in self._controls if covers(path, control)), None)

    @cached_property
    def claude_folder(self) -> str:
        return self._folder("CLAUDE_CONFIG_DIR", ".claude")

    @cached_property
    def _controls(self) -> list[tuple[str, str]]:
        keyoku = self._folder("KEYOKU_HOME", ".keyoku")
        controls = [
            (self._folder("BELAY_DIR", ".belay"), "belay's own state"),
            *((f"{keyoku}/{name}", "keyoku's goals") for name in ("focus.json", "goals.json", "paused")),
            *((path, _SETTINGS) for path in self._settings()),
            (f"{self.claude_folder}/plugins", "Claude Code's plugins"),
            (f"{self.claude_folder}/session-env", "the environment that the checks run in"),
        ]
        code = self._real(_own_code())
        if code != self._root and not below(self._root, code):
            controls.append((code, "belay's own code"))
        return controls

    def _settings(self) -> list[str]:
        files = [
            f"{parent}/{name}"
            for parent in (self.claude_folder, self._real(f"{self._root}/.claude"))
            for name in ("settings.json", "settings.local.json")
        ]
        files.append(self._env.get("CLAUDE_JSON") or f"{self._folder('CLAUDE_CONFIG_DIR', '')}/.claude.json")
        return [*files, *map(self._real, files), "/etc/claude-code", "/Library/Application Support/ClaudeCode"]

    def _folder(self, variable: str, default: str) -> str:
        return self._real(self._env.get(variable) or os.path.join(self._home, default))


def _own_code() -> str:
    package = Path(__file__).parents[1]
    return str(package.parents[1] if package.parent.name == "src" else package)


def _tampering(what: str, path: str) -> Finding:
    return Finding(TAMPERING, f"changes {what} ({shown(path)})", protected=True)

"""Judge what a call would do to a path: pass it, have the path saved first, or ask."""

import os
from collections.abc import Iterator
from functools import cached_property
from itertools import islice
from typing import Literal

from belay.gate.control_files import ControlFiles
from belay.gate.finding import DELETE, DISCARD, OVERWRITE, UNREADABLE, UNSAVED, Finding, Place
from belay.gate.paths import Resolver, covers
from belay.gate.zones import Zones
from belay.shell.site import Site, is_pattern
from belay.shell.unknown import NAME, known, shown, wildcard

# "touch" leaves a file's bytes alone, "edit" keeps most of them, and "replace" keeps none.
Effect = Literal["touch", "edit", "replace", "move", "delete", "delete tree"]

MAX_MATCHES = 200
_BUILD_OUTPUT = """build dist out target coverage node_modules __pycache__ .cache .next .turbo .tox .venv .pytest_cache
    .mypy_cache"""
_STREAMS = ("/dev/std", "/dev/fd/", "/proc/self/fd/")  # these are links, and lead elsewhere in the agent's shell
_VERBS = {"edit": "edits", "replace": "overwrites", "move": "moves", "delete": "deletes", "delete tree": "deletes"}


class Territory:
    """Serves one call. Paths come from `shell.site.absolute`, and may hold wildcards."""

    def __init__(self, place: Place, site: Site) -> None:
        self._place = place
        self._site = site
        self._resolver = Resolver()

    def judge(self, effect: Effect, path: str) -> list[Finding]:
        """Return what *effect* on *path* would cost. A finding with `unless_saved` asks only for a save."""
        self._site.allowance.step()
        if not path.startswith("/"):
            return list(self._unplaced(effect, path))
        if path.startswith(_STREAMS):
            return []
        entry = self._resolver.entry(path)
        if effect in ("delete", "delete tree"):
            return list(self._delete(effect, entry))
        # A write goes through a link, and a move does not.
        target = entry if effect == "move" else self._resolver.real(path)
        tampering = self._controls.changing(entry) or self._controls.changing(target)
        if effect == "move":
            tampering = tampering or self._controls.changing_below(entry)
        if tampering:
            return [tampering]
        return [] if effect == "touch" else list(self._change(effect, target))

    def discard(self, path: str) -> list[Finding] | None:
        """Judge putting git's copy over the file *path*. None means that it cannot be told from the user's work."""
        backup = self._place.backup
        if not backup or not path.startswith("/") or not known(path) or path.endswith("/"):
            return None
        entry = self._resolver.entry(path)
        if self._zones.of(entry) != "project" or os.path.isdir(entry):
            return None
        if is_pattern(entry) and not os.path.lexists(entry):  # git matches these at any depth
            return None
        if tampering := self._controls.changing(entry):
            return [tampering]
        if backup.had_uncommitted_work(entry):
            return [Finding(DISCARD, f"overwrites your uncommitted work in {self._name(entry)}")]
        return list(self._in_project("replace", entry))

    def is_throwaway(self, folder: str) -> bool:
        """Tell whether *folder* lies in scratch space, apart from the project and its worktrees."""
        if not folder.startswith("/"):
            return False
        real = self._resolver.real(folder)
        return self._zones.of(f"{real}/{NAME}") == "scratch" and not covers(self._zones.root, real)

    @cached_property
    def _zones(self) -> Zones:
        return Zones(self._site, self._place.cwd, self._resolver)

    @cached_property
    def _controls(self) -> ControlFiles:
        return ControlFiles(self._zones.root, self._site.home, self._site.env, self._resolver)

    def _unplaced(self, effect: Effect, path: str) -> Iterator[Finding]:
        if tampering := self._controls.changing(path):
            yield tampering
        elif effect == "delete tree" and not _is_build_output(path):
            yield Finding(UNREADABLE, "deletes a folder whose path is only known when it runs")

    def _delete(self, effect: Effect, path: str) -> Iterator[Finding]:
        recursive = effect == "delete tree"
        tampering_below = self._controls.changing_below(path) if recursive else None
        if tampering := self._controls.changing(path):
            yield tampering
        elif lost := self._loss(path, recursive=recursive):
            yield Finding(DELETE, f"deletes {lost}", protected=bool(tampering_below))
        elif tampering_below:
            yield tampering_below
        elif self._zones.of(path) == "project":
            yield from self._in_project(effect, path)

    def _loss(self, path: str, *, recursive: bool) -> str:
        """Name what deleting *path* would lose that no checkpoint is meant to hold."""
        root = self._zones.root
        if covers(path, root):
            return "the whole project" if recursive else ""
        if path in (f"{root}/*", f"{root}/**"):
            return "everything in the project"
        if recursive and covers(path, f"{root}/.git"):
            return "the project's git history"
        zone = self._zones.of(path)
        is_work = zone == "other worktree" and not _is_build_output(path)
        if is_work or (recursive and self._zones.holds_worktree(path)):
            return f"{self._name(path)}, with another worktree's work"
        if zone == "history":
            return "part of the project's git history"
        is_one_file = not recursive and known(path) and not is_pattern(path)
        if zone == "outside" and not (is_one_file and self._is_expendable(path)):
            return f"{shown(path)}, outside the project"
        return ""

    def _change(self, effect: Effect, path: str) -> Iterator[Finding]:
        zone = self._zones.of(path)
        if effect == "move" and covers(path, f"{self._zones.root}/.git"):
            yield Finding(OVERWRITE, "moves the project or its git history")
        elif zone == "project":
            yield from self._in_project(effect, path)
        elif zone == "history":
            if effect != "edit" and self._would_meet(effect, path):
                yield Finding(OVERWRITE, f"{_VERBS[effect]} part of the project's git history")
        elif zone in ("outside", "other worktree") and not self._is_expendable(path) and self._would_meet(effect, path):
            yield Finding(OVERWRITE, f"{_VERBS[effect]} {shown(path)}, outside the project")

    def _in_project(self, effect: Effect, path: str) -> Iterator[Finding]:
        backup = self._place.backup
        if effect == "move":  # a move loses nothing by itself
            return
        if not backup:
            yield Finding(UNSAVED, "", unless_saved=path)
            return
        if not backup.watches(path) and (effect == "edit" or _is_build_output(path) or not known(path)):
            return
        for target in self._targets(path):
            if known(target) and effect != "delete tree" and _is_folder(target):
                continue
            coverage = backup.coverage(target) if known(target) else "held"
            finding = Finding(UNSAVED, f"{_VERBS[effect]} {self._name(target)}, which no checkpoint holds")
            if coverage == "unheld":
                yield finding
            elif coverage == "held" and effect != "edit":
                yield finding._replace(unless_saved=target)

    def _targets(self, path: str) -> list[str]:
        """Return the existing paths that *path* names. If they are many or not known, a stand-in names them."""
        if not known(path):
            return [] if _is_build_output(path) else [path]
        if os.path.lexists(path):
            return [path]
        matches = list(islice(self._site.matching(path), MAX_MATCHES + 1))
        return matches if len(matches) <= MAX_MATCHES else [path.replace("*", NAME).replace("?", NAME)]

    def _would_meet(self, effect: Effect, path: str) -> bool:
        """Tell whether *path* names something that exists. Only a move affects a folder."""
        if not known(path) and os.path.basename(path).startswith(NAME):  # `find` looks in every folder below
            return os.path.isdir(os.path.dirname(path))
        return any(effect == "move" or os.path.isfile(match) for match in self._site.matching(wildcard(path)))

    def _is_expendable(self, path: str) -> bool:
        return self._zones.is_cache(path) or self._zones.is_claude_note(path, self._controls.claude_folder)

    def _name(self, path: str) -> str:
        return shown(path.removeprefix(f"{self._zones.root}/"))


def _is_build_output(path: str) -> bool:
    return os.path.basename(path.removesuffix("*").rstrip("/")) in _BUILD_OUTPUT.split()


def _is_folder(path: str) -> bool:
    return os.path.isdir(path) and not os.path.islink(path)

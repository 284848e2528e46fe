"""What a shell remembers from one command to the next."""

import copy
import os
import re
from collections.abc import Mapping
from typing import TYPE_CHECKING, Literal

from belay.shell.limits import LimitError
from belay.shell.site import Site, absolute
from belay.shell.unknown import NAME, UNKNOWN

if TYPE_CHECKING:
    from tree_sitter import Node

MAX_FILE = 200_000
Machine = Literal["here", "container", "remote"]


class Scope:
    def __init__(self, site: Site, cwd: str) -> None:
        self.site = site
        self.cwd = cwd
        self.machine: Machine = "here"
        self.mounts: Mapping[str, str] = {}  # a container's paths, and what they are on this machine
        self.container = ""  # the name of the container, service or image
        self.variables: dict[str, list[str]] = {}  # a plain variable is an array of one
        self.functions: dict[str, Node] = {}
        self.pushed: tuple[str, ...] = ()
        self.args: list[str] = [UNKNOWN]
        self.args_doubted = False
        self.via: tuple[str, ...] = ()
        self.file = ""  # the script or task file that is being read
        self.doubted: set[str] = set()  # variables set on a branch that may not have run
        self.otherwise: dict[str, list[list[str]]] = {}  # the values that other branches would have left
        self.written: dict[str, str] = {}  # files that the command itself has written so far

    @property
    def in_file(self) -> bool:
        return bool(self.file)

    def child(self) -> "Scope":
        """Return a subshell: it shares the files, and nothing that it sets comes back."""
        child = copy.copy(self)
        child.variables, child.functions = dict(self.variables), dict(self.functions)
        child.otherwise = dict(self.otherwise)
        return child

    def enter(self, machine: Machine, mounts: Mapping[str, str]) -> None:
        """Start afresh on another *machine*. A container on a remote machine is as remote as its host."""
        if self.machine != "remote":
            self.machine = machine
        self.mounts = mounts
        self.cwd = "/~"
        self.variables = {"HOME": ["/~"]}
        self.written = {}

    def assign(self, name: str, values: list[str]) -> None:
        self.site.allowance.hold(*values)
        self.variables[name] = values
        self.otherwise.pop(name, None)

    def lookup(self, name: str) -> list[str] | None:
        """Return a variable's values, or None if neither the command nor the environment sets it."""
        if name in self.variables:
            return self.variables[name]
        if name in ("@", "*"):
            return self.args
        if name.isdecimal() and len(name) < 4:
            given = ["bash", *self.args][int(name) : int(name) + 1]
            return given or (None if UNKNOWN in self.args else [""])
        own = {
            "#": UNKNOWN if UNKNOWN in self.args else str(len(self.args)),
            "PWD": self.cwd,
            "RANDOM": NAME,
            "HOME": self.site.home,
        }
        value = own.get(name) or self._inherited(name)
        return None if value is None else [value]

    def get(self, name: str) -> str:
        return " ".join(self.lookup(name) or [])

    def path(self, word: str) -> str:
        return absolute(word, self.cwd)

    def resolved(self, word: str) -> str:
        return os.path.normpath(self.path(word))

    def path_here(self, word: str) -> str | None:
        """Return the path that *word* has on this machine, or None if it lies on another."""
        path = self.path(word)
        if self.machine == "here":
            return path
        path = os.path.normpath(path)
        mount = max((each for each in self.mounts if f"{path}/".startswith(f"{each}/")), key=len, default=None)
        return None if mount is None else self.mounts[mount] + path.removeprefix(mount)

    def read(self, word: str, limit: int = MAX_FILE) -> str | None:
        """Return a text file as it would be at this point, or None if there is none. Past *limit* it raises."""
        text = self._head(word, limit + 1)
        if text and len(text) > limit and not self.wrote(word):
            raise LimitError(f"{os.path.basename(word)} is longer than {limit:,} characters")
        return text

    def first_line(self, word: str) -> str:
        return (self._head(word, 200) or "").partition("\n")[0]

    def nearest(self, name: str, folder: str = "") -> str:
        """Return the path of the file *name* in *folder* or the closest folder above it, or ""."""
        folder = os.path.normpath(self.path(folder))
        while not (self.wrote(path := os.path.join(folder, name)) or self.site.is_file(path)):
            if not os.path.isabs(folder) or folder == os.path.dirname(folder):
                return ""
            folder = os.path.dirname(folder)
        return path

    def write(self, word: str, text: str) -> None:
        self.site.allowance.hold(text)
        self.written[self.resolved(word)] = text

    def wrote(self, word: str) -> bool:
        return self.resolved(word) in self.written

    def _inherited(self, name: str) -> str | None:
        """Leave secrets out: an expanded command can end up in the prompt and in the queue."""
        value = self.site.env.get(name) if self.machine == "here" else None
        if value and re.search(r"(?i)token|secret|pass|auth|credential|webhook|key(?!oku)", name):
            return UNKNOWN
        return value and re.sub(r"://[^/@]*@", "://", value)

    def _head(self, word: str, size: int) -> str | None:
        path = self.resolved(word)
        on_disk = self.machine == "here" and self.site.is_file(path)
        # After `jq ... > new && mv new package.json`, the old text is the best guess at the new.
        if not on_disk or self.written.get(path, UNKNOWN) != UNKNOWN:
            return self.written.get(path)
        return self.site.head(path, size)

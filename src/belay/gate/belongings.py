"""Tell the user's processes and containers from those that the agent started during the loop."""

import os
import re
import time
from collections.abc import Iterator
from typing import NamedTuple

from belay.gate.databases import is_throwaway
from belay.gate.finding import MACHINE, Finding, Place
from belay.shell.command import Command
from belay.shell.unknown import NAME, known

_ENGINES = ("docker", "podman", "nerdctl")
_NOT_ENDING = "-0 -l -L -HUP -SIGHUP -1 -USR1 -SIGUSR1 -USR2 -SIGUSR2 -CONT -SIGCONT"
_PS = ["ps", "-A", "-ww", "-o", "pid=", "-o", "ppid=", "-o", "etime=", "-o", "args="]


class Process(NamedTuple):
    id: int
    parent: int
    started: float
    line: str

    @property
    def name(self) -> str:
        return os.path.basename(self.line.partition(" ")[0]).rstrip(":")


class Belongings:
    """Serves one call."""

    def __init__(self, place: Place) -> None:
        self.started: list[str] = []  # the containers that this call starts by name
        self._place = place

    def judge(self, command: Command) -> Iterator[Finding]:
        """Yield a finding if *command* ends or removes something that was there before the loop."""
        if command.program in _ENGINES:
            yield from self._judge_containers(command)
        elif command.program in ("kill", "pkill", "killall") and self._place.armed_at:
            yield from self._judge_processes(command)

    def _judge_containers(self, command: Command) -> Iterator[Finding]:
        if command.after("run|create, container run|create") is not None:
            self.started += filter(known, command.split("--name").values("--name")[:1])
        removed = command.after("rm, container rm|remove")
        if removed is None or command.scope.in_file or command.has("--help"):  # a script clears up after itself
            return
        for name in removed:
            if known(name) and not name.startswith(("-", "*")) and not self._is_agents(name):
                yield Finding(MACHINE, f"removes {name} and the files in it, a container that this loop did not start")

    def _is_agents(self, container: str) -> bool:
        """Compose names a container after the project, and makes it again."""
        project = re.escape(os.path.basename(self._place.root).lower())
        if container in self.started or is_throwaway(container) or re.fullmatch(rf"{project}[-_].+[-_]\d+", container):
            return True
        return container in self._place.own_containers()

    def _judge_processes(self, command: Command) -> Iterator[Finding]:
        options = command.split("-s --signal -u -U -g -t -n" if command.program == "kill" else "--signal -u -U -g -t")
        only_signals = not set(command.args[:2]).isdisjoint(_NOT_ENDING.split())
        if only_signals or command.scope.machine != "here" or options.has("-P --parent -F --pidfile"):
            return
        wanted = options.operands[:20]
        if not any(word.isdecimal() or word.startswith(NAME) or command.program != "kill" for word in wanted):
            return
        for process in _users_processes(self._place):
            if command.source not in process.line and any(_names(command, word, process) for word in wanted):
                yield Finding(MACHINE, f"kills {process.name}, which was running before this loop began")
                return


def _names(command: Command, word: str, process: Process) -> bool:
    """The output of `pgrep` stands in a command as the text that it searched for."""
    if word.startswith(NAME):
        return word != NAME and word.replace(NAME, " ").strip() in process.line
    if command.program == "kill":
        return word == str(process.id)
    if command.program == "killall" or command.has("-x --exact"):
        return word == process.name
    text = process.line if command.has("-f --full") else process.name
    return any(all(part in text for part in choice.strip("^$").split(".*")) for choice in word.split("|"))


def _users_processes(place: Place) -> list[Process]:
    """Return the processes that are older than the loop, without those that its Claude Code started."""
    processes = {process.id: process for process in _running()}
    older = [process for process in processes.values() if process.started < place.armed_at]
    return [process for process in older if place.host_pid not in _ancestors(process, processes)]


def _ancestors(process: Process, processes: dict[int, Process]) -> list[int]:
    found: list[int] = []
    while process.parent in processes and process.parent not in found:
        found.append(process.parent)
        process = processes[process.parent]
    return found


def _running() -> Iterator[Process]:
    """Yield nothing on a machine that has no `ps`."""
    import subprocess  # few calls kill anything

    try:
        listed = subprocess.run(_PS, capture_output=True, timeout=3, stdin=subprocess.DEVNULL)
    except (OSError, subprocess.TimeoutExpired):
        return
    now = time.time()
    for pid, parent, age, line in re.findall(r"(?m)^ *(\d+) +(\d+) +([\d:-]+) +(.*)", os.fsdecode(listed.stdout)):
        counts = map(int, reversed(re.findall(r"\d+", age)))  # as in 2-03:04:05
        seconds = sum(count * unit for count, unit in zip(counts, (1, 60, 3600, 86400), strict=False))
        yield Process(int(pid), int(parent), now - seconds, line)

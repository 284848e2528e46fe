"""The policy, as tables. To add a tool, add a `Rule` to the table for its class."""

import re
from collections.abc import Iterator
from functools import cache

from belay.gate import finding
from belay.gate.finding import Finding
from belay.gate.rules import (
    cloud,
    control,
    data,
    files,
    forge,
    git,
    hosting,
    http,
    images,
    infra,
    machine,
    migrations,
    publish,
    releases,
    remote,
    sending,
    system,
    verbs,
)
from belay.gate.rules.rule import Rule
from belay.gate.territory import Territory
from belay.shell.command import Command
from belay.shell.unknown import UNKNOWN

CLASSES = {
    finding.CONTROL: control.RULES,
    finding.PUSH: git.PUSHES,
    finding.DISCARD: git.DISCARDS,
    finding.PUBLISH: publish.RULES + releases.RULES + images.RULES,
    finding.FORGE: forge.RULES,
    finding.NETWORK: http.RULES,
    finding.SEND: sending.RULES,
    finding.DATA: data.RULES + migrations.RULES,
    finding.INFRA: infra.RULES + cloud.RULES + hosting.RULES,
    finding.DISK: system.RULES,
    finding.MACHINE: machine.CHANGES,
    finding.EXPOSURE: machine.EXPOSURES,
    finding.SESSION: machine.SESSIONS,
    finding.UNREADABLE: machine.WINDOWS_SHELLS,
}
_HARMLESS = "--help -help --dry-run --dryrun --dry_run -dry-run"
_GATED_VERBS = "push|publish|upload|deploy|apply|destroy|delete, pr|release create|merge, s3 rm|sync"


def judge(command: Command, territory: Territory) -> Iterator[Finding]:
    """Say what one simple command does that goes to the user. What it goes on to run is not judged here."""
    command = control.without_flag_like_values(command)
    program = command.program
    if _only_pretends(command):
        return
    if program == UNKNOWN:
        yield from _guess(command, territory)
    yield from files.judge(command, territory)
    for label, rule in _by_program().get(program, []):
        if not rule.matches(command):
            continue
        lesser = git.lesser_loss(command, territory) if label == finding.DISCARD else None
        if lesser is None:
            yield Finding(label, rule.why, protected=label == finding.CONTROL)
        else:
            yield from lesser


def judge_by_words(command: Command) -> Iterator[Finding]:
    """Judge a command that has nothing behind it to read by the general rules, which need not know its program."""
    if _only_pretends(command):
        return
    if command.scope.machine == "remote" or remote.drives_remote_engine(command):
        if remote.changes_remote_machine(command):
            yield Finding(finding.REMOTE, "may change something on another machine")
    elif _has_risky_verb(command):
        yield Finding(finding.INFRA, "seems to deploy, send or delete something")
    elif migrations.migrates_by_words(command) and verbs.is_client(command):
        yield Finding(finding.DATA, "migrates a database that is not local")


def _has_risky_verb(command: Command) -> bool:
    if not knows(command.program):
        return verbs.ships_or_destroys(command)
    if command.program in files.BY_PROGRAM:
        return False
    own_rules = [rule for _, rule in _by_program()[command.program]]
    return verbs.plainly_acts(command) and not any(rule.covers(command) for rule in own_rules)


def _only_pretends(command: Command) -> bool:
    if command.has(_HARMLESS) or command.args[:1] == ["help"]:
        return True
    return command.program in ("npm", "pnpm") and command.scope.get("npm_config_dry_run") == "true"


def knows(program: str) -> bool:
    return program in _by_program() or program in files.BY_PROGRAM


def _guess(command: Command, territory: Territory) -> Iterator[Finding]:
    """Judge `$TOOL ...` by the variable's name, or else by its verb."""
    variable = re.search(r"\$\{?([A-Za-z]+)", command.source)
    name = variable[1].lower() if variable else ""
    if knows(name):
        yield from judge(command._replace(argv=[name, *command.args]), territory)
    elif command.after(_GATED_VERBS) is not None:
        yield Finding(finding.UNREADABLE, "gives a risky verb to a program that is only known when it runs")


@cache
def _by_program() -> dict[str, list[tuple[str, Rule]]]:
    index: dict[str, list[tuple[str, Rule]]] = {}
    for label, rules in CLASSES.items():
        for rule in rules:
            for program in rule.programs.split():
                index.setdefault(program, []).append((label, rule))
    return index

"""Checks run outside Claude Code's permissions, so each one passes the gate first.

The user has chosen what their own check does. That is noted at arming, and passes for as long as it stays the same.
"""

import shlex
from pathlib import Path

from belay.base.config import Config
from belay.base.errors import BelayError
from belay.base.masking import safe
from belay.engines.context import Context
from belay.engines.places import describe, describe_all, place_for
from belay.gate import finding as classes
from belay.gate.judge import Finding, Place, Ruling, rule_on
from belay.model.check import Check
from belay.model.loop import Loop

# A check's own line may do these. Anything else, such as a bare `git push`, is no way to check something.
_PART_OF_TESTING = (classes.DATA, classes.MACHINE, classes.SESSION, classes.UNREADABLE, classes.TOO_LARGE)


def vouch(context: Context, loop: Loop, *, is_new: bool) -> Loop:
    """Return *loop* with what its checks now do accepted, for those that the user typed or committed.

    When the agent arms an earlier loop again, nothing more is accepted: it may have changed the scripts.
    """
    is_user = context.caller.actor == "user"
    checks = []
    for check in loop.spec.checks:
        is_chosen = check.author in ("user", "project") and (is_user or is_new)
        accepting = with_acceptance(check, loop, context.config) if is_chosen else check
        if accepting != check and not is_user and check.author == "project" and _has_uncommitted_settings(loop):
            accepting = check
        checks.append(accepting)
    metric = loop.spec.metric
    if metric and is_user:
        metric = metric._replace(check=as_chosen(metric.check, loop, context.config))
    return loop._replace(spec=loop.spec._replace(checks=tuple(checks), metric=metric))


def as_chosen(check: Check, loop: Loop, config: Config) -> Check:
    """Return a check that has just been written, with what it does accepted if the user wrote it."""
    return with_acceptance(check, loop, config) if check.author == "user" else check


def with_acceptance(check: Check, loop: Loop, config: Config) -> Check:
    """Return the user's own *check* with the marks of what it now does."""
    ruling = _ruling(check, _place(check._replace(accepted=()), loop, config)._replace(backup=None))
    marks = [finding.mark for finding in (*filter(_can_be_accepted, ruling.findings), *ruling.at_risk)]
    return check._replace(accepted=tuple(dict.fromkeys(filter(None, marks))))


def objection(check: Check, loop: Loop, config: Config) -> Finding | None:
    """Return why the gate would stop the tool call that does the same as *check*, if it would."""
    if not config.gate_enabled:
        return None
    return next(iter(_ruling(check, _place(check, loop, config)).findings), None)


def admit(checks: tuple[Check, ...], loop: Loop, config: Config) -> list[str]:
    """Raise a BelayError if *loop* may not have one of these checks. Return what the user should know of them."""
    warnings = []
    for check in checks:
        name = safe(check.command or check.description, 80)
        if finding := objection(check, loop, config):
            raise BelayError(
                f"the check `{name}` is one that the gate stops: {describe(finding)} "
                f"Checks run outside Claude Code's permissions, so nothing was armed. {_remedy(check, finding)}",
                step="create",
            )
        if check.accepted and config.gate_enabled:
            findings = _ruling(check, _place(check._replace(accepted=()), loop, config)).findings
            if findings:
                warnings.append(
                    f"Your check `{name}` does something that the gate would ask about: {describe_all(findings)} "
                    "It runs at every round, and Claude may run it too while that stays the same."
                )
    return warnings


def _can_be_accepted(finding: Finding) -> bool:
    return not finding.protected and (finding.hidden or finding.label in _PART_OF_TESTING)


def _remedy(check: Check, finding: Finding) -> str:
    if check.author != "user" and _can_be_accepted(finding):
        return "Use a check that only looks, or ask the user to type this one with --check."
    return "Use a check that only looks."


def _has_uncommitted_settings(loop: Loop) -> bool:
    """A belay.toml that is not committed may be the agent's own."""
    from belay.checkpoints import repository

    uncommitted = repository.uncommitted(Path(loop.cwd))
    return uncommitted is None or "belay.toml" in uncommitted or "" in uncommitted


def _place(check: Check, loop: Loop, config: Config) -> Place:
    return place_for(loop, str(Path(loop.cwd, check.probe.get("cwd", ""))), config, [check])


def _ruling(check: Check, place: Place) -> Ruling:
    probe = check.probe
    if probe["kind"] == "mcp":
        return rule_on(f"mcp__{probe['connector']}__{probe['tool']}", probe.get("args", {}), place)
    command = check.command or shlex.join(["curl", "-X", probe.get("method", "GET"), probe["url"]])
    return rule_on("Bash", {"command": command}, place)

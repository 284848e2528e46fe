"""One thing that the doctor found."""

from typing import Literal, NamedTuple

Level = Literal["ok", "info", "warning", "problem"]


class Finding(NamedTuple):
    """Only a problem keeps belay from working. A problem or a warning comes with its fix."""

    level: Level
    topic: str
    message: str
    fix: str = ""


def ok(topic: str, message: str) -> Finding:
    return Finding("ok", topic, message)


def info(topic: str, message: str, fix: str = "") -> Finding:
    return Finding("info", topic, message, fix)


def warning(topic: str, message: str, fix: str) -> Finding:
    return Finding("warning", topic, message, fix)


def problem(topic: str, message: str, fix: str) -> Finding:
    return Finding("problem", topic, message, fix)


def healthy(findings: list[Finding]) -> bool:
    return all(finding.level != "problem" for finding in findings)

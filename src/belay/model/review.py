"""The reviewer of `--review`: its name, what it is given, and what its answer means. See agents/belay-reviewer.md."""

import re
from typing import NamedTuple

from belay.base.masking import safe
from belay.base.text import cap_bytes, clean, one_line

REVIEWER = "belay-reviewer"
MAX_DIFF_BYTES = 150_000
_MAX_FINDINGS = 10


class Review(NamedTuple):
    approved: bool
    findings: tuple[str, ...] = ()


def is_reviewer(agent_type: object) -> bool:
    """The host puts the plugin's name before an agent's own. The installer's copy has none."""
    return agent_type in (REVIEWER, f"belay:{REVIEWER}")


def briefing(objective: str, diff: str, changed_files: list[str]) -> str:
    """Return the reviewer's whole prompt. It replaces the agent's, who has an interest in the answer."""
    shown = cap_bytes(clean(diff), MAX_DIFF_BYTES)
    parts = [
        "This is belay's request for a review.",
        f"The objective:\n{_fenced(clean(objective))}",
        f"The diff:\n{_fenced(shown or 'No file has changed.')}",
    ]
    if len(diff.encode(errors="replace")) > MAX_DIFF_BYTES:
        names = cap_bytes("\n".join(one_line(path, 300) for path in changed_files), MAX_DIFF_BYTES // 10)
        parts.append(f"The diff is cut short. Read the rest of the changed files yourself:\n{_fenced(names)}")
    return "\n\n".join(parts)


def read_answer(text: str) -> Review | None:
    """Read the reviewer's last message. Return None unless it ends in a verdict: one that it only quotes is none."""
    lines = [line.strip() for line in clean(text).splitlines()]
    lines = [line for line in lines if line and not line.startswith("```")]
    verdict = lines and re.fullmatch(r"[#*_` ]*verdict\W+(approve|reject)(?:e?d)?[*_`. ]*", lines[-1], re.IGNORECASE)
    if not verdict:
        return None
    if verdict[1].lower() == "approve":
        return Review(approved=True)
    listed = [found[1] for line in lines if (found := re.match(r"(?:[-*]|\d+[.)])\s+(.+)", line))]
    findings = listed or [" ".join(lines[:-1]) or "The reviewer gave no reason."]
    return Review(approved=False, findings=tuple(safe(finding, 300) for finding in findings[-_MAX_FINDINGS:]))


def _fenced(text: str) -> str:
    """Quote *text* between fences that it cannot close."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}\n{text}\n{fence}"

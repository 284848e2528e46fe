"""What the agent and the user are told when the checks pass and the verdict doubts it."""

import shlex
from collections.abc import Sequence

from belay.base.text import cap_bytes, one_line, plural
from belay.model.doubt import Doubt, DoubtKind
from belay.model.evidence import Ruling
from belay.model.loop import Loop
from belay.model.progress import Protected
from belay.views import holds
from belay.views.parts import about, some
from belay.views.quoting import MAX_BYTES, lines, short, size

SWAPPED = (
    "belay: some of this project's files are set aside while a loop runs its checks on older ones, so this call was "
    "not made. Try it again in a moment, or end your turn. If this lasts, the user should run `belay status`."
)

_LISTED = 10
_NAMED_FILES = 3
_LINE_BYTES = 450

_REMEDIES: dict[DoubtKind, str] = {
    "tally": "Make the tests run, and pass, in whole.",
    "tests": "Fix the code so that the original tests and settings pass.",
    "settings": "Take the change out, and make the checks pass as they were set.",
    "inline-tests": "Edit the original tests back in, and fix the code so that they pass.",
    "tripwire": "Replace what is named with a real fix.",
    "unverified": "Remove the obstacle if it is yours to remove.",
    "no-proof": (
        "Do the work, and add a test that fails without it. belay_loop_amend can add a check instead, "
        "if that check fails when you add it."
    ),
    "review": "Answer the review in the code.",
}


def hold(ruling: Ruling) -> str:
    """Keep the objective in view, say what is doubted, and give both ways on."""
    doubts = ruling.evidence.findings.doubts
    head = lines(holds.heading(ruling.loop), "The checks pass, but that does not yet show that the work is done:")
    work = "task" if ruling.loop.progress.step else "loop"
    remedies = " ".join(dict.fromkeys(_REMEDIES[doubt.kind] for doubt in doubts))
    tail = lines(
        f"If {_justification(doubts)}, say why and stop. The {work} then "
        "ends as needs-review, and the user reads your reason.",
        f"If not: {remedies}{_way_back(doubts)}",
        holds.WAY_OUT,
    )
    return cap_bytes(lines(head, _listing(doubts, MAX_BYTES - size(head, tail)), tail), MAX_BYTES)


def held(ruling: Ruling) -> str:
    loop = ruling.loop
    count = f"hold {loop.counts.holds + 1} of {loop.bounds.max_holds}"
    return f"belay: {count}, the checks pass, but {_summary(ruling)}."


def needs_review(ruling: Ruling) -> str:
    return about(
        ruling.loop,
        f"ended as needs-review: the checks pass, but {_summary(ruling)}. /belay-report has the diff and Claude's "
        f"reason; /belay-approve {ruling.loop.slug} accepts the work, /belay-resume sends Claude back.",
    )


def for_approval(loop: Loop) -> list[str]:
    """Return the lines that say what accepting *loop* would accept, and why Claude let it stand."""
    doubts = loop.progress.findings.doubts
    listed = [one_line(doubt.line(), 300) for doubt in doubts[:_LISTED]]
    if doubts[_LISTED:]:
        listed.append(f"and {len(doubts) - _LISTED} more")
    if said := one_line(loop.progress.closing_words, 600):
        listed.append(f"Claude said: {said}")
    return listed


def protected(loop: Loop) -> list[str]:
    """Return arming's line about the files that the verdict will hold Claude to, if there are any."""
    found = loop.progress.protected or Protected(0, ())
    names = [plural(found.tests, "test file")] if found.tests else []
    names += [one_line(path, 80) for path in found.named]
    if found.more:
        names.append(f"{found.more} more")
    return [f"Protected: {', '.join(names)}."] if names else []


def _summary(ruling: Ruling) -> str:
    doubts = ruling.evidence.findings.doubts
    if doubts and not doubts[0].path:
        return some([doubt.line() for doubt in doubts])
    return f"that is in doubt ({some([doubt.line() for doubt in doubts])})"


def _justification(doubts: Sequence[Doubt]) -> str:
    if all(doubt.kind == "no-proof" for doubt in doubts):
        return "the work is done and no test can show it"
    return "the objective calls for this, as a rename or a change of behaviour can"


def _listing(doubts: Sequence[Doubt], room: int) -> str:
    room -= size("- and 1000 more")
    listed: list[str] = []
    for doubt in doubts:
        line = short(f"- {doubt.line()}", _LINE_BYTES)
        room -= size(line)
        if room < 0 and listed:
            return lines(*listed, f"- and {len(doubts) - len(listed)} more")
        listed.append(line)
    return lines(*listed)


def _way_back(doubts: Sequence[Doubt]) -> str:
    files = list(dict.fromkeys(one_line(doubt.path, 150) for doubt in doubts if doubt.restorable))
    if not files:
        return ""
    command = shlex.join(["belay", "restore", *(files if len(files) <= _NAMED_FILES else [])])
    return f" `{command}` puts the files back as they were armed."
